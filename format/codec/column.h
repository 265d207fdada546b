/*
 * Decodes one column, a few rows at a time: reads the residuals from its streams, and adds the
 * plan's prediction to get the deltas. This is the decoder's inner loop, so on x86-64 it is
 * compiled a second time for CPUs with AVX2.
 */
#pragma once

#include "format/codec/adaptive.h"
#include "format/codec/rice.h"

struct pt_column {
    struct pt_plan plan;
    uint32_t lanes;
    bool wanted, needed; /* by the reader; by it or by another column */
    bool failed;
    uint64_t *x;     /* the current rows' deltas, after the row before; a copy shares them */
    uint64_t *bases; /* for each lane, as are the next three */
    uint64_t *errors;
    uint16_t *means;
    uint8_t *recent;
    struct pt_bit_reader classes, raw;
    struct pt_rice_reader rice;
    struct pt_adaptive *adaptive;
};

/*
 * Decodes the next `rows` rows, after the `before` of the last call. Columns that it refers to
 * must be before it in the same array, and have had theirs. False if its streams are too short.
 */
typedef bool pt_column_decoder(struct pt_column *column, const struct pt_rice_table *table,
                               size_t before, size_t rows);

/* The fastest that this CPU can run, unless `portable`. All give the same result. */
pt_column_decoder *pt_column_decoder_for(bool portable);
