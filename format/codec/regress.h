/*
 * Fits the weights of a column's predictor. A residual costs about the logarithm of its size in
 * bits, so that is what this regression minimises, and a few outliers hardly affect it. It works by
 * repeated least squares, in which the points that fitted badly count for less in the next round.
 */
#pragma once

#include "lib/base/error.h"

enum {
    PT_REGRESS_POINTS = 256,
    PT_REGRESS_INPUTS = 5
};

struct pt_regression {
    size_t points, count;
    const double *target, *inputs[PT_REGRESS_INPUTS];
    double weights[PT_REGRESS_INPUTS], constant;
    double bits; /* for each point */
};

/* Sets `bits` for the weights and constant as they are. */
void pt_regress_measure(struct pt_regression *fit);
/* Keeps the weights, and chooses the constant. */
void pt_regress_centre(struct pt_regression *fit);
/* How much each point should count in the next round, given how well `fit` explains it. */
void pt_regress_point_weights(const struct pt_regression *fit, double *point_weights);
/* One round of weighted least squares. `bits` becomes infinite if the inputs are dependent. */
void pt_regress_solve(struct pt_regression *fit, const double *point_weights);
/* An estimate of the bits that a residual of this size takes. */
float pt_bits_of(float residual);
