/*
 * Finds the values that lie far from the others. The middle and the spread are the median and the
 * median absolute deviation, which the outliers themselves hardly move.
 */
#pragma once

#include "lib/base/error.h"

/* A value is an outlier if it is further than `distance` from `middle`. */
struct pt_usual_range {
    double middle, distance;
};

/* It overwrites the values. With too few of them, the distance is infinite. */
struct pt_usual_range pt_usual_range(double *values, size_t count);
