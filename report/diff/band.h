/*
 * The uncertainty of a rate within one run, by batch means: neighbouring intervals are merged
 * until the batches are long enough to be nearly independent. Its size is fixed.
 */
#pragma once

#include "report/diff/welch.h"

enum {
    DIFF_BAND_SLOTS = 128
};

/* Zeroed, it is empty. */
struct diff_band {
    uint64_t intervals;
    unsigned doublings; /* each slot takes 2 to this power intervals */
    struct diff_batch {
        double amount, seconds;
    } slots[DIFF_BAND_SLOTS];
};

void diff_band_add(struct diff_band *band, double rate, double seconds);
/* The variance is NaN if there are too few intervals. */
struct diff_estimate diff_band_estimate(const struct diff_band *band);
