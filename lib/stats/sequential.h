/*
 * How much evidence is enough. Student's test is right for a number of values that was fixed
 * beforehand. Whoever repeats it after every value, and stops at the first clear result, is wrong
 * far more often than it says. The sequential test asks for more, and in return errs at most
 * PT_ALPHA of the time over all looks together, however many there are.
 *
 * It is the likelihood ratio of the t statistic, averaged over a standard normal effect size.
 * Without an effect that is a martingale, so it reaches 1 / p with a chance of at most p (Ville's
 * inequality). An outlier inflates the spread along with the mean, so heavy tails make it slower
 * to decide, not more often wrong.
 */
#pragma once

#include "lib/base/error.h"

enum pt_stopping {
    PT_STOPPING_FIXED,      /* the number of values did not depend on them */
    PT_STOPPING_SEQUENTIAL, /* it may have */
};

/* The two-sided p for the t statistic of at least two values. */
double pt_stopping_p(enum pt_stopping stopping, double t_squared, double count);
/* The t^2 above which that is below PT_ALPHA; infinite if there are too few values for any. */
double pt_stopping_threshold(enum pt_stopping stopping, double count);
/*
 * How many values an interval needs to be `factor` times as wide as it is with `count`, if their
 * spread stays. `factor` is below 1. Infinite if it is more than a billion, or cannot be told.
 */
double pt_stopping_count_for(enum pt_stopping stopping, double count, double factor);
