/*
 * Plans the event groups for record -M. A ratio is only reliable if its events were counted at the
 * same time, so the events of each metric go in one group where they fit the PMU's counters.
 * Metrics share a group where they can, because more groups mean more multiplexing.
 */
#pragma once

#include "lib/base/vec.h"

struct counter_need {
    const char *pmu;   /* only those with the same pointer share a group; NULL needs no counter */
    uint32_t capacity; /* the programmable counters of that PMU */
    uint32_t counters; /* how many of them can count it; 0 for all */
    bool fixed;        /* it takes none of them */
    bool topdown;      /* it only counts in a group with the others of its kind */
};

/* Each group lists indexes in an array of needs. Zeroed, it is empty. */
typedef PT_VEC(pt_ints) metric_groups;

/* Has the events, which are distinct, counted together if `together` and they fit. */
struct pt_error *metric_groups_add(metric_groups *groups, const struct counter_need *needs,
                                   const pt_ints *events, bool together);
void metric_groups_deinit(metric_groups *groups);
