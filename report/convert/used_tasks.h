/*
 * Finds the threads and processes that a cut needs. Those are the ones that exist in one of its
 * intervals or have a memory sample, and a few that its reports take names, rows and their order
 * from. It has to see the whole cut, so the others are dropped in a second pass (drop_tasks.h).
 */
#pragma once

#include "lib/model/processes.h"
#include "lib/model/stream.h"

/* Zeroed, it has seen nothing. */
struct used_tasks {
    PT_VEC(struct used_place) places; /* of all the segments, one after the other */
    PT_VEC(size_t) starts;            /* for each segment: where its places begin */

    struct pt_processes processes;
    struct pt_keys names, firsts;
    PT_VEC(uint8_t) states; /* for each series of the open segment: all that it has had */
};

void used_tasks_deinit(struct used_tasks *used);
/* Give it every record of the cut, with the closing one. */
struct pt_error *used_tasks_put(struct used_tasks *used, const struct pt_record *record);
/* Afterwards: whether a place is needed. Segments count from 0. */
bool used_tasks_has(const struct used_tasks *used, size_t segment, uint32_t place);
