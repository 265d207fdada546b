/*
 * The levels of a series of separate measurements, such as one for each commit. A level is at least
 * two values long, and a value that stands alone is an outlier. pt_find_changes finds the levels in
 * noise. A clear jump between neighbours is tried as well, because a few values, or values that
 * repeat exactly, give it too little to fit. Positive values are compared by their logarithms.
 */
#pragma once

#include "lib/base/vec.h"

enum {
    PT_TREND_FEWEST = 5 /* values that say anything about their noise */
};

struct pt_trend_series {
    const double *values; /* finite */
    size_t count;
    double grain; /* the step between values that are possible, such as one count; or 0 */
    bool rounded; /* to the grain, so values that are all equal may still have differed */
};

enum pt_trend_verdict {
    PT_TREND_STEADY,
    PT_TREND_UP, /* the first value of a new level */
    PT_TREND_DOWN,
    PT_TREND_OUTLIER,
};

struct pt_trend_point {
    enum pt_trend_verdict verdict;
    double level;      /* the mean of its level, without outliers */
    double change_pct; /* from the level before, or of an outlier from its own; else NaN */
};

/* Sets a point for each value. The noise is a share of the last level; NaN if it is unknown. */
struct pt_error *pt_trend_find(const struct pt_trend_series *series, struct pt_trend_point *points,
                               double *noise_pct);

/* A further value, against the last level of a series. */
struct pt_trend_step {
    bool known; /* false: the series is too short, and the rest is not set */
    double noise_pct;
    size_t level_count;
    double pct;
    double low_pct, high_pct; /* the true change is beyond each with a chance of 4% */
};

struct pt_error *pt_trend_compare(const struct pt_trend_series *series, double value,
                                  struct pt_trend_step *step);
