/*
 * Which event or metric ranks the scopes. That is the one that --sort names, as -e would. Without
 * a name it is CPU time, or else the first event.
 */
#pragma once

#include "lib/model/frame.h"
#include "lib/replay/catalog.h"

/* Without a name, the first event of the best kind is taken. */
enum pt_sort_choice {
    PT_SORT_CPU_TIME,
    PT_SORT_EVENT,
    PT_SORT_LAST_RESORT, /* context, and a clock that runs the same for every scope */
};

enum pt_sort_choice pt_sort_choice(const struct pt_event *event, enum pt_scope scope,
                                   const struct pt_schema *schema);
/*
 * Sets `found` to the index of the one of `names` that `name` means, or to PT_NONE. Fails if it
 * means several that differ.
 */
struct pt_error *pt_sort_name_find(const char *name, const pt_strings *names, uint32_t *found);
/* The error for a name that means none of them. */
struct pt_error *pt_sort_name_refuse(const char *name, const pt_strings *names);

/* Finds an index among the frame's events, or else among its metrics. The other is PT_NONE. */
struct pt_error *pt_sort_key_find(const struct pt_catalog *catalog, const struct pt_frame *frame,
                                  uint32_t *event, uint32_t *metric);
struct pt_error *pt_sort_key_refuse(const struct pt_catalog *catalog, const struct pt_frame *frame);
