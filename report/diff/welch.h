/* Comparing two means whose variances and sample sizes may differ. */
#pragma once

#include "lib/base/error.h"

#define DIFF_ALPHA 0.05

struct diff_estimate {
    double mean;
    double variance; /* of the mean; NaN if unknown */
    double freedom;  /* the degrees of freedom behind `variance` */
};

/* The change from one mean to another in percent of the first; infinite from 0. */
double diff_change_pct(double base, double new);
/* Welch's two-sided test. */
double diff_welch(struct diff_estimate base, struct diff_estimate new);
/*
 * The changes that the test would not reject (Fieller's interval), so it leaves out 0 exactly when
 * p is below DIFF_ALPHA. An end is infinite where the base might be 0.
 */
void diff_interval(struct diff_estimate base, struct diff_estimate new, double *low_pct,
                   double *high_pct);
/* Holm's correction, in place. It reorders the pointers. */
void diff_holm(double **p, size_t count);
