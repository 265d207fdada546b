/*
 * A ring buffer that several events of one CPU write to. It belongs to a dummy event on the
 * recorder itself, so any of the other events can be closed, or its thread can end, without taking
 * the ring away.
 */
#pragma once

#include "lib/pmu/ring.h"

/* Zeroed, it is closed. */
struct pt_shared_ring {
    struct pt_ring ring;
    int fd, cpu;
};

/* `attr` is a dummy event's, with the others' clock. `pages` is as for pt_ring_init(). */
struct pt_error *pt_shared_ring_init(struct pt_shared_ring *shared, struct pt_kernel *kernel,
                                     struct perf_event_attr attr, int cpu, size_t pages);
void pt_shared_ring_deinit(struct pt_shared_ring *shared);
/* Has an event of the ring's CPU write to the ring. */
struct pt_error *pt_shared_ring_join(const struct pt_shared_ring *shared, int fd);
/* The same, and gives the id that the event's records have. */
struct pt_error *pt_shared_ring_join_with_id(const struct pt_shared_ring *shared, int fd,
                                             uint64_t *id);
/* Opens an event on a thread or on PT_ANY, for the ring's CPU, that writes to the ring. */
struct pt_error *pt_shared_ring_open(const struct pt_shared_ring *shared,
                                     struct perf_event_attr attr, int tid, int *fd);
/* Passes on the records that are waiting. Sets `lost` if the kernel may have dropped some. */
struct pt_error *pt_shared_ring_drain(
    struct pt_shared_ring *shared,
    struct pt_error *(*take)(void *context, const struct perf_event_header *record), void *context,
    bool *lost);
