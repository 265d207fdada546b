/*
 * Tells bursts and dips from shifts. Among stretches with levels of their own, the shortest is
 * looked at first. If the series comes back after it, it is a burst or a dip, and its two
 * neighbours become one. The steps between the stretches that are left are the shifts.
 */
#pragma once

#include "lib/stats/changes.h"
#include "lib/stats/levels.h"

/*
 * Appends the changes, without their `noise`. The shapes follow `compared`, and the means are those
 * of `values`.
 */
struct pt_error *pt_find_shapes(const double *values, const double *compared,
                                const pt_bounds *bounds, pt_found_changes *changes);
