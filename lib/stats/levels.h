/*
 * Cuts a series into stretches that each have a level of their own. It first cuts too often, by a
 * quick rule. Then it removes the weakest cut, again and again, until noise explains none of those
 * that are left. A cut is judged only by the stretches beside it, so the noise may differ from one
 * part of the series to another.
 */
#pragma once

#include "lib/base/vec.h"

typedef PT_VEC(size_t) pt_bounds;

/*
 * Sets `bounds` to where each stretch starts, and then `count`. `risk` is the accepted chance of
 * any cut in a series that is only noise. `least_scale` is the least that the noise can be.
 */
struct pt_error *pt_find_levels(const double *values, size_t count, double risk, double least_scale,
                                pt_bounds *bounds);
