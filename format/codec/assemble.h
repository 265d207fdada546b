/*
 * The last step of decoding: turns a bundle's columns of deltas back into rows. Usually it adds
 * each delta to the row above, which gives every series' reading. If the reader wants only sums
 * over groups of series, it adds the deltas straight into those subtotals instead.
 */
#pragma once

#include "format/codec/column.h"
#include "lib/model/snapshot.h"
#include "lib/model/subtotal.h"

/* A bundle's four columns, and the series of its lanes. */
struct pt_lanes_view {
    const struct pt_column *columns;
    const uint32_t *series;
};

/* Every series' reading and state at one time. */
struct pt_row_view {
    struct pt_reading *readings;
    uint8_t *states;
};

void pt_assemble_bases(struct pt_lanes_view bundle, struct pt_row_view to);
/* Adds one row of deltas to the row above. States that never change are not written. */
void pt_assemble_row(struct pt_lanes_view bundle, size_t row, struct pt_row_view above,
                     struct pt_row_view to);
/* Adds `rows` rows of deltas to the readings, in place. */
void pt_assemble_growth(struct pt_lanes_view bundle, size_t rows, struct pt_reading *readings);
/* Whether its states and bases let its deltas be subtotalled. */
bool pt_assemble_is_plain(struct pt_lanes_view bundle);
/* Adds `rows` rows to as many rows of subtotals. False if one of the deltas is not ordinary. */
bool pt_assemble_subtotals(struct pt_lanes_view bundle, size_t rows,
                           const struct pt_grouping *grouping, struct pt_subtotal *subtotals);
