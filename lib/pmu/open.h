/*
 * Opens one event for counting, and interprets the kernel's refusals. Unless the target adjusts
 * the read format, a read gives the group's times and then a value for each member.
 */
#pragma once

#include "lib/pmu/counters.h"

#define PT_TARGET_SELF ((struct pt_target){.cpu = PT_ANY, .tid = 0, .cgroup_fd = PT_ANY})

/* What a read gives before the members' values. */
struct pt_group_head {
    uint64_t members, enabled, running;
};

/* Opens it for counting: as a disabled leader if `leader` is -1. A descriptor, or -errno. */
int pt_open(struct pt_kernel *kernel, struct perf_event_attr attr, const struct pt_target *target,
            int leader);
/* Whether this (positive) errno says that the machine lacks the event. */
bool pt_means_unsupported(int number);
/* Where the probe tries an instance, when the real targets are like `typical`. */
struct pt_target pt_trial_target(const struct pt_instance *instance,
                                 const struct pt_target *typical);

/* An event that counts nothing, and so runs whenever its target does. */
#define PT_ATTR_DUMMY                                                                              \
    ((struct perf_event_attr){.type = PERF_TYPE_SOFTWARE,                                          \
                              .config = PERF_COUNT_SW_DUMMY,                                       \
                              .exclude_kernel = 1,                                                 \
                              .exclude_hv = 1})
