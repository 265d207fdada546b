/*
 * A column's plan: how its deltas are predicted, and how the residuals are coded. The encoder
 * chooses a plan for each column of each block and stores it in the payload, and the decoder only
 * follows it. A prediction is a constant plus a weighted sum of a few terms.
 */
#pragma once

#include "lib/base/buf.h"
#include "lib/base/cursor.h"

enum pt_coder {
    PT_CODER_NONE,     /* the prediction is exact */
    PT_CODER_RICE,     /* fast, and close to the entropy of plain noise */
    PT_CODER_ADAPTIVE, /* for the sparse and the bursty */
};

/* x is this column, and y the one `distance` before it. */
enum pt_term_kind {
    PT_TERM_NOW,       /* y[t] */
    PT_TERM_BEFORE,    /* y[t-1] */
    PT_TERM_RATIO,     /* x[t-1] * y[t] / y[t-1] */
    PT_TERM_PAST,      /* x[t-1] */
    PT_TERM_ERROR,     /* x[t-1] minus its prediction */
    PT_TERM_NEIGHBOUR, /* x[t] of the lane before */
    PT_TERM_KINDS,
};

enum {
    PT_MOST_TERMS = 6,
    PT_MOST_RATE = 7
};

struct pt_term {
    uint32_t kind, distance;
    int64_t weight;
};

/* The prediction is constant + (the sum of weight * term) / 2^shift. */
struct pt_plan {
    uint8_t coder, term_count, shift;
    uint8_t rate;             /* how slowly the expected size of a residual adapts */
    uint8_t first_bits, bits; /* that size in the first row, and at the start of the others */
    uint64_t constant, step;  /* every delta is a multiple of `step` */
    uint32_t class_bytes, raw_bytes;
    struct pt_term terms[PT_MOST_TERMS];
};

static inline bool pt_term_refers(uint32_t kind)
{
    return kind <= PT_TERM_RATIO;
}

static inline bool pt_plan_is_constant(const struct pt_plan *plan)
{
    return plan->coder == PT_CODER_NONE && !plan->term_count;
}

static inline bool pt_plan_is_zero(const struct pt_plan *plan)
{
    return pt_plan_is_constant(plan) && !plan->constant;
}

static inline bool pt_plan_is_copy(const struct pt_plan *plan)
{
    return plan->coder == PT_CODER_NONE && plan->term_count == 1 && !plan->constant &&
           !plan->shift && plan->terms[0].kind == PT_TERM_NOW && plan->terms[0].weight == 1;
}

void pt_plan_put(struct pt_buf *out, const struct pt_plan *plan);
/* The caller checks the distances. */
struct pt_error *pt_plan_get(struct pt_cursor *in, struct pt_plan *plan);
