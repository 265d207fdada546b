/*
 * How well some values are explained as one, two or three levels plus noise. The noise is taken to
 * be like that of real counters: each value keeps a share of the one before (a first-order
 * autoregression), and what is new in it can have heavy tails (Student's t). Both are fitted anew
 * for each explanation. So a level is needed only if no such noise would do instead.
 */
#pragma once

#include "lib/base/error.h"

enum {
    PT_MOST_LEVELS = 3
};

/* Level i is that of the values from bounds[i] up to bounds[i + 1]. None is empty. */
struct pt_stretches {
    size_t count;
    size_t bounds[PT_MOST_LEVELS + 1];
};

struct pt_noise_fit {
    double levels[PT_MOST_LEVELS];
    double memory;   /* the share of one value's noise that is still in the next */
    double variance; /* the squared scale of what is new */
    double freedom;  /* the fewer, the heavier the tails */
    double deviance; /* -2 log likelihood: the lower, the better the explanation */
};

/* `scratch` has room for all the values. The noise's scale is at least `least_scale`. */
struct pt_noise_fit pt_noise_fit(const double *values, const struct pt_stretches *stretches,
                                 double least_scale, double *scratch);
/* The likeliest bound between two levels, given their fit. */
size_t pt_noise_place_bound(const double *values, const struct pt_stretches *stretches,
                            const struct pt_noise_fit *fit, double *scratch);
