/*
 * Divides the events into the groups that the kernel schedules together and that are read with one
 * call. Groups in the user's braces are kept. The other hardware events of a PMU are one group if
 * that fits, which is found out by opening it, and otherwise several that take turns. This is the
 * last step of the probe.
 */
#pragma once

#include "lib/pmu/counters.h"

enum {
    PT_SLOTS_CONFIG = 0x400
};

/* The "slots" instance that a top-down instance can be read from, or NULL. */
const struct pt_instance *pt_slots_for(const struct pt_event_list *list,
                                       const struct pt_instance *instance);
/* Reorders the instances, which all open, and sets their `leads` and their events' `group`. */
struct pt_error *pt_assign_groups(struct pt_event_list *list, const struct pt_target *typical);
