/*
 * Which hardware events the built-in metrics divide by each other, such as branch-misses and
 * branches. A ratio is exact only if both of its events count at the same time, so where events
 * must take turns, these stay in one group. The formulas are in lib/metric/builtin.c.
 */
#pragma once

#include "lib/pmu/events.h"

struct pt_ratio {
    uint32_t key; /* the same for events that belong together; 0 for an event in no ratio */
    bool minor;   /* it may leave a group that would otherwise crowd out the rest */
};

struct pt_ratio pt_ratio_of(const struct pt_event_list *list, const struct pt_instance *instance);
