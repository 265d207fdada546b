/*
 * Opens the events of a memory capture, and their ring buffers. Each CPU has one ring, to which all
 * of its events write. Beside the sampling events there are "trackers": dummy events that report
 * mappings and threads, and stay on while sampling is paused, so that later samples can still be
 * resolved.
 */
#pragma once

#include "lib/pmu/ring.h"
#include "record/mem/plan.h"

struct mem_descriptor {
    int fd;
    bool tracks, leads;
};

/* Zeroed but for `kernel`, and `epoll` at -1, it is empty. */
struct mem_rings {
    struct pt_kernel *kernel;
    struct perf_event_attr tracker;
    PT_VEC(struct pt_ring) rings;
    PT_VEC(struct mem_descriptor) descriptors;
    int epoll;
    bool sees_kernel;
};

/* `tids` are the tasks to follow; without any, whole CPUs are. Only the trackers are enabled. */
struct pt_error *mem_rings_open(struct mem_rings *rings, struct mem_plan *plan,
                                const struct mem_target *target, const pt_ints *tids,
                                const struct pt_log *log);
void mem_rings_deinit(struct mem_rings *rings);
struct pt_error *mem_rings_enable(struct mem_rings *rings, bool on);
/* Makes `epoll` quiet until a ring fills up again. */
void mem_rings_acknowledge(struct mem_rings *rings);
/* All records that found no room, even those that no ring has reported. 0 before Linux 6.0. */
uint64_t mem_rings_lost(struct mem_rings *rings);
