/*
 * Finds the part of a series that repeats, such as the load of a job that runs every ten seconds.
 * It is a sum of waves, each of which stands far above the frequencies beside it in the spectrum.
 */
#pragma once

#include "lib/base/error.h"

/* Sets `waves` to that part of the values, which lie around 0. `found` says if there is any. */
struct pt_error *pt_find_periodic(const double *values, size_t count, double fewest_cycles,
                                  double *waves, bool *found);
