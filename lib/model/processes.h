/*
 * Finds the process that a place belongs to. A process has the name, birth and parent of its first
 * thread, whose tid is the pid. Where that thread was not recorded, another lends its name.
 */
#pragma once

#include "lib/model/schema.h"

struct pt_process {
    const char *name;
    uint64_t born_ns;
    int32_t parent;
};

/* Zeroed, it is empty. Processes outlive a segment, as they can outlive their first thread. */
struct pt_processes {
    PT_VEC(struct pt_process) list;
    PT_VEC(uint32_t) of_place; /* or PT_NONE, also for a place without series */
    size_t series;             /* that have been taken in */
    struct pt_keys pids, names;
    PT_VEC(uint32_t) of_pid; /* the latest process with each of `pids` */
};

void pt_processes_deinit(struct pt_processes *processes);
void pt_processes_begin_segment(struct pt_processes *processes);
/* Takes in the places of new series, and says whether a process that was known has another name
 * now. */
struct pt_error *pt_processes_grow(struct pt_processes *processes, const struct pt_schema *schema,
                                   bool *renamed);
/* Turns the schema's place of that index into that of its process, if it has one. */
void pt_processes_widen(const struct pt_processes *processes, uint32_t index,
                        struct pt_place *place);
