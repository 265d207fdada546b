/*
 * Applies a plan's prediction to some rows of a column: from deltas to residuals when encoding, and
 * back when decoding. Both directions share this code and use only integers, so they agree to the
 * bit on every machine. It is inline so that each caller gets loops compiled for its own direction.
 */
#pragma once

#include "format/codec/bundles.h"
#include "format/codec/plan.h"

#include <string.h>

#define PT_INLINE static inline __attribute__((always_inline))

/* The most deltas that one call takes. */
enum {
    PT_STRETCH = 512
};

/* Some rows of a column, lane by lane within each. The row before them is at negative indexes. */
struct pt_stretch {
    const struct pt_plan *plan;
    size_t lanes, rows;
    bool first; /* they start the block, and so the row before is zeros */
    uint64_t *x;
    uint64_t *errors; /* for each lane */
    /* For each term that refers to a column: the same rows of that one, which may have one lane. */
    const uint64_t *y[PT_MOST_TERMS];
    bool narrow[PT_MOST_TERMS];
};

PT_INLINE uint64_t pt_ratio(uint64_t x_before, uint64_t y, uint64_t y_before)
{
    uint64_t product;
    if (!y_before)
        return x_before;
    if (!__builtin_mul_overflow(x_before, y, &product))
        return product / y_before;
    return (uint64_t)((pt_u128)x_before * y / y_before);
}

/* What the terms come to, split by what they need. */
struct pt_terms {
    uint64_t past, error, neighbour; /* weights */
    unsigned ratios;                 /* a bit for each such term */
    bool history;
};

/* Sums the terms that do not depend on the column itself. */
PT_INLINE struct pt_terms pt_sum_terms(const struct pt_stretch *s, uint64_t *restrict sums)
{
    const struct pt_plan *plan = s->plan;
    struct pt_terms terms = {0};
    size_t count = s->rows * s->lanes;
    memset(sums, 0, count * sizeof *sums);
    for (unsigned k = 0; k < plan->term_count; k++) {
        uint32_t kind = plan->terms[k].kind;
        uint64_t weight = (uint64_t)plan->terms[k].weight;
        terms.history |= kind != PT_TERM_NOW && kind != PT_TERM_NEIGHBOUR;
        terms.past += kind == PT_TERM_PAST ? weight : 0;
        terms.error += kind == PT_TERM_ERROR ? weight : 0;
        terms.neighbour += kind == PT_TERM_NEIGHBOUR ? weight : 0;
        terms.ratios |= (unsigned)(kind == PT_TERM_RATIO) << k;
        if (kind != PT_TERM_NOW && kind != PT_TERM_BEFORE)
            continue;
        const uint64_t *y = s->y[k] - (kind == PT_TERM_NOW ? 0 : s->narrow[k] ? 1 : s->lanes);
        if (s->narrow[k]) {
            for (size_t row = 0, lanes = s->lanes; row < s->rows; row++) {
                uint64_t term = weight * y[row];
#pragma omp simd
                for (size_t lane = 0; lane < lanes; lane++)
                    sums[row * lanes + lane] += term;
            }
        } else {

#pragma omp simd
            for (size_t i = 0; i < count; i++)
                sums[i] += weight * y[i];
        }
    }
    return terms;
}

PT_INLINE uint64_t pt_sum_ratios(const struct pt_stretch *s, unsigned ratios, size_t row, size_t i)
{
    uint64_t sum = 0;
    for (; ratios; ratios &= ratios - 1) {
        int k = __builtin_ctz(ratios);
        const uint64_t *y = s->y[k] + (s->narrow[k] ? row : i);
        uint64_t y_before = *(y - (s->narrow[k] ? 1 : s->lanes));
        sum += (uint64_t)s->plan->terms[k].weight * pt_ratio(*(s->x + i - s->lanes), *y, y_before);
    }
    return sum;
}

/* A signed shift, put so that it vectorises without an instruction for it. */
PT_INLINE uint64_t pt_shift_down(uint64_t value, unsigned shift)
{
    return ((value ^ 1ULL << 63) >> shift) - (1ULL << 63 >> shift);
}

PT_INLINE void pt_convert_delta(uint64_t *x, uint64_t *residual, uint64_t guess, uint64_t step,
                                bool decode)
{
    if (decode)
        *x = step == 1 ? guess + *residual : (guess / step + *residual) * step;
    else
        *residual = step == 1 ? *x - guess : *x / step - guess / step;
}

/* With `decode`, makes x from the residuals; else the other way round. */
PT_INLINE void pt_predict(const struct pt_stretch *s, uint64_t *restrict residuals, bool decode)
{
    uint64_t sums[PT_STRETCH], *x = s->x, *restrict errors = s->errors;
    if (!s->plan->term_count && s->plan->step == 1) {
        const uint64_t guess = s->plan->constant, values = s->rows * s->lanes;
#pragma omp simd
        for (size_t k = 0; k < values; k++)
            pt_convert_delta(&x[k], &residuals[k], guess, 1, decode);
        return;
    }
    const struct pt_terms terms = pt_sum_terms(s, sums);
    const uint64_t constant = s->plan->constant, step = s->plan->step;
    const unsigned shift = s->plan->shift;
    const size_t lanes = s->lanes, count = s->rows * lanes;
    size_t i = 0, row = 0;
    if (s->first && terms.history) {
        for (row = 1; i < lanes; i++) {
            pt_convert_delta(&x[i], &residuals[i], i ? x[i - 1] : 0, step, decode);
            errors[i] = 0;
        }
    }
    bool simple = !terms.neighbour && !terms.ratios && step == 1;
    if (simple && !terms.error && !terms.past) {
#pragma omp simd
        for (size_t k = i; k < count; k++)
            pt_convert_delta(&x[k], &residuals[k], constant + pt_shift_down(sums[k], shift), 1,
                             decode);
        return;
    }
    for (; simple && lanes >= 4 && row < s->rows; row++, i += lanes) {
        const uint64_t *above = x + i - lanes;
#pragma omp simd
        for (size_t lane = 0; lane < lanes; lane++) {
            uint64_t sum = sums[i + lane] + terms.past * above[lane] + terms.error * errors[lane];
            uint64_t guess = constant + pt_shift_down(sum, shift);
            pt_convert_delta(&x[i + lane], &residuals[i + lane], guess, 1, decode);
            errors[lane] = x[i + lane] - guess;
        }
    }
    for (; row < s->rows; row++) {
        uint64_t neighbour = *(x + i - lanes);
        for (size_t lane = 0; lane < lanes; lane++, i++) {
            uint64_t sum = sums[i] + terms.past * *(x + i - lanes) + terms.error * errors[lane];
            if (terms.neighbour)
                sum += terms.neighbour * neighbour;
            if (terms.ratios)
                sum += pt_sum_ratios(s, terms.ratios, row, i);
            uint64_t guess = constant + pt_shift_down(sum, shift);
            pt_convert_delta(&x[i], &residuals[i], guess, step, decode);
            neighbour = x[i];
            errors[lane] = neighbour - guess;
        }
    }
}
