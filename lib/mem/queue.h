/*
 * Puts decoded records in order of time. Each CPU has its own ring buffer and the rings are read in
 * turn, so a sample can arrive before the mmap that explains it. Records wait here until the caller
 * releases a time up to which all of them have arrived.
 */
#pragma once

#include "lib/base/vec.h"
#include "lib/mem/decode.h"

struct pt_queue_entry {
    uint64_t time_ns;
    size_t index;
};

/* Zeroed, it is empty. */
struct pt_queue {
    PT_VEC(struct pt_activity) waiting;  /* one that was taken is PT_ACTIVITY_NONE */
    PT_VEC(struct pt_queue_entry) order; /* those that are released */
    size_t taken;
    uint64_t newest_ns;
};

void pt_queue_deinit(struct pt_queue *queue);
struct pt_error *pt_queue_push(struct pt_queue *queue, const struct pt_activity *activity);
/* Releases what is no later than `until_ns`. Equal times stay in the order that they came in. */
struct pt_error *pt_queue_release(struct pt_queue *queue, uint64_t until_ns);
/* False if nothing more is released. */
bool pt_queue_pop(struct pt_queue *queue, struct pt_activity *activity);
size_t pt_queue_length(const struct pt_queue *queue);
