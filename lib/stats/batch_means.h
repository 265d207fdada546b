/*
 * The uncertainty of a rate that was measured over one stretch of time. Neighbouring intervals are
 * alike, so they cannot be taken for independent samples. They are merged into a few batches that
 * are long enough to be nearly independent, and the variance is that between the batches.
 */
#pragma once

#include "lib/stats/compare.h"

struct pt_batch {
    double amount, seconds;
};

/* The intervals are in order, and none is empty. The variance is NaN if there are too few. */
struct pt_estimate pt_batch_means(const struct pt_batch *intervals, size_t used);
