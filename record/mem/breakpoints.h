/*
 * Breakpoints on symbols, such as mem:tallies+8/8:w. Where a symbol lies is known only once its
 * program is loaded, and changes from run to run. So such an event is first parsed with the address
 * 0, and gets its real one from the process before each opening. It keeps its name as typed, so
 * that runs can be compared.
 */
#pragma once

#include "lib/pmu/events.h"

/* Its strings belong to the event list. */
struct mem_breakpoint {
    const char *text, *symbol;
    uint64_t offset;
    bool has_length;
    uint32_t event; /* an index in the list's `events` */
};

typedef PT_VEC(struct mem_breakpoint) mem_breakpoints;

/* Whose symbols are meant. */
struct mem_program {
    int pid;          /* any of its threads, after the exec; or 0 if there is no single process */
    const char *path; /* what was executed, if the recorder did that; else NULL */
};

/* Whether any of these lists of events has a breakpoint on a symbol. */
struct pt_error *mem_breakpoints_wanted(const pt_strings *texts, bool *wanted);
/* pt_event_list_parse(), which also takes breakpoints on symbols, and appends them to `found`. */
struct pt_error *mem_breakpoints_parse(struct pt_event_list *list, const char *text,
                                       mem_breakpoints *found);
/* Gives the list's events and instances the addresses that the symbols have in the process. */
struct pt_error *mem_breakpoints_locate(const mem_breakpoints *breakpoints,
                                        const struct mem_program *program,
                                        struct pt_event_list *list);
