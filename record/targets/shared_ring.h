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

/* `pages` is as for pt_ring_init(). */
struct pt_error *pt_shared_ring_init(struct pt_shared_ring *shared, struct pt_kernel *kernel,
                                     int cpu, size_t pages);
void pt_shared_ring_deinit(struct pt_shared_ring *shared);
/* Opens an event on a thread, for the ring's CPU, that writes to the ring. */
struct pt_error *pt_shared_ring_open(const struct pt_shared_ring *shared,
                                     struct perf_event_attr attr, int tid, int *fd);
