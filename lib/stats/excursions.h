/*
 * Finds where a stretch of steady values goes far out and comes back. To the search for levels, one
 * wild value in a short series is a heavy tail, and a smooth hill is noise with a long memory. Here
 * only the distance counts, against the spread of the other values.
 */
#pragma once

#include "lib/stats/levels.h"

/* Adds a bound at each end of each one. The other arguments are those of pt_find_levels. */
struct pt_error *pt_cut_out_excursions(const double *values, double risk, double least_scale,
                                       pt_bounds *bounds);
