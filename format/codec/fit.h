/*
 * Chooses how to predict a column. It tries terms, such as the column's previous delta or an
 * earlier column's current one, on a sample of the rows, and keeps those that save more bits than
 * they cost. Only the encoder needs this, so it can change without changing the format.
 */
#pragma once

#include "format/codec/predict.h"

enum {
    PT_MOST_REFERENCES = 40
};

/* An earlier column that may help, with all of the block's rows. */
struct pt_reference {
    uint32_t distance;
    bool narrow;
    const uint64_t *y;
};

struct pt_fit {
    uint64_t *x; /* with a row of zeros before it, as the references have */
    size_t lanes, rows;
    struct pt_reference references[PT_MOST_REFERENCES]; /* the likeliest first */
    size_t reference_count;
    enum {
        PT_FIT_QUICK, /* one term, of weight 1 */
        PT_FIT_AGAIN, /* also the terms that the plan has already, weighed anew */
        PT_FIT_SEARCH,
    } effort;
    double least_gain; /* in bits a value, for a term to be worth the time it takes to decode */
};

/* Sets the plan's terms, shift, constant and step, and gives its residuals. True if it gains little
 * over no prediction at all. */
bool pt_fit(const struct pt_fit *fit, struct pt_plan *plan, uint64_t *residuals);
