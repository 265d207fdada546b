/*
 * Compares the means of two sides. They may differ in variance and in size, so the test is Welch's.
 * The interval is of the ratio of the means (Fieller's), and holds the changes that the same test
 * would not reject.
 */
#pragma once

#include "lib/base/error.h"

#define PT_ALPHA 0.05

struct pt_estimate {
    double mean;
    double variance; /* of the mean; NaN if unknown */
    double freedom;  /* the degrees of freedom behind `variance` */
};

/* All but `pct` are NaN unless both variances are known. */
struct pt_change {
    double pct;
    /* It leaves out 0 exactly when p < PT_ALPHA. An end is infinite if the first mean may be 0. */
    double low_pct, high_pct;
    double p; /* two-sided, and not corrected for other tests */
};

/* The two-sided p of Student's t. */
double pt_t_test(double t_squared, double freedom);
/* The change from one mean to another in percent of the first; infinite from 0. */
double pt_change_pct(double from, double to);
struct pt_change pt_compare(struct pt_estimate from, struct pt_estimate to);
/* Corrects p-values for their number (Holm's method), in place. It reorders the pointers. */
void pt_holm(double **p, size_t count);
