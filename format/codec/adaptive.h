/*
 * The slower and denser of the two entropy coders, which suits counts that are mostly zero or come
 * in bursts. A residual is split into yes-or-no decisions: whether it is zero, its sign, its bit
 * length and its second bit. A range coder codes each with a probability that it learns as it goes,
 * and the remaining bits are stored as they are.
 */
#pragma once

#include "format/codec/bits.h"
#include "lib/base/buf.h"

enum {
    PT_ADAPTIVE_CONTEXTS = 114
};

/* Zeroed, it is at the start of a column. */
struct pt_adaptive {
    uint32_t low, span, code; /* `span` is the complement of the range's high end */
    struct {
        int16_t bias; /* the probability of a one, in 65536ths, minus a half */
        uint8_t seen;
    } contexts[PT_ADAPTIVE_CONTEXTS];
};

/* Some rows of residuals, and the state of their lanes. */
struct pt_lanes {
    size_t lanes, rows;
    unsigned rate;
    uint16_t *means;
    uint8_t *recent; /* of the last residual: 0, or 1 + 2 * (it was large) + (it was negative) */
    uint64_t *residuals;
};

void pt_adaptive_encode(struct pt_adaptive *coder, const struct pt_lanes *lanes,
                        struct pt_buf *classes, struct pt_bit_writer *raw);
void pt_adaptive_finish(struct pt_adaptive *coder, struct pt_buf *classes);

void pt_adaptive_start(struct pt_adaptive *coder, struct pt_bit_reader *classes);
void pt_adaptive_decode(struct pt_adaptive *coder, const struct pt_lanes *lanes,
                        struct pt_bit_reader *classes, struct pt_bit_reader *raw);
