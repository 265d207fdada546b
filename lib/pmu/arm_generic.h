/*
 * Before Linux 6.6, a generic event such as "cycles" cannot be asked of one of the PMUs of an Arm
 * big.LITTLE machine. Each PMU names the same events in sysfs, though, as Arm's architecture does,
 * and those can be opened.
 */
#pragma once

#include "lib/pmu/events.h"

/* If the instance is a generic event that its PMU also names, gives it that event's encoding. */
struct pt_error *pt_arm_generic_replace(struct pt_event_list *list, struct pt_instance *instance,
                                        bool *replaced);
