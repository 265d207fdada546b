/* The middle of some values, and their spread around it. A few wild values hardly move either. */
#pragma once

#include "lib/base/error.h"

/* It reorders the values. There must be at least one. */
double pt_median(double *values, size_t count);
/* The value that has `rank` others below it. It reorders them too. */
double pt_value_of_rank(double *values, size_t count, size_t rank);
/*
 * The median distance from `middle`, scaled to equal the standard deviation if the values are
 * normally distributed. It overwrites them.
 */
double pt_median_spread(double *values, size_t count, double middle);
