/*
 * Decodes a payload of snapshots only as far as it must. Starting gives the time, flags and phase
 * of every row, and the readings of row 0. The readings of a later row are worked out when they are
 * asked for, by adding up the deltas above it; the rows between are never made.
 */
#pragma once

#include "format/codec/columns.h"
#include "format/codec/rows.h"
#include "lib/base/thread_pool.h"

/* Zeroed, it has no block. */
struct pt_lazy_decoder {
    /* After starting: */
    PT_VEC(struct pt_row_head) heads; /* from row 0 */
    bool same_states;                 /* in every row */
    struct pt_cursor rest;            /* what follows the columns in the payload */
    size_t row;                       /* whose readings it has */

    pt_column_decoder *decode;
    struct pt_rice_table table;
    const struct pt_schema *schema;
    struct pt_columns columns;
    size_t chunk_rows, rows_before; /* being decoded, and in the chunk before */
    PT_VEC(struct pt_reading) readings;
    PT_VEC(uint8_t) states;
    atomic_bool failed;
};

void pt_lazy_decoder_deinit(struct pt_lazy_decoder *decoder);
/* The schema is borrowed until the next start, and may grow. */
struct pt_error *pt_lazy_decoder_start(struct pt_lazy_decoder *decoder, uint32_t count,
                                       struct pt_cursor payload, const struct pt_schema *schema);
/* Before it leaves row 0: gives it the same payload again, which it now borrows. */
struct pt_error *pt_lazy_decoder_load(struct pt_lazy_decoder *decoder, struct pt_cursor payload,
                                      const struct pt_read_options *options);
/* Moves on to a row. The states must be the same throughout. */
struct pt_error *pt_lazy_decoder_advance(struct pt_lazy_decoder *decoder, size_t row,
                                         struct pt_thread_pool *pool);
/* Points the snapshot at the readings and states of the row that it is at. */
void pt_lazy_decoder_fill(const struct pt_lazy_decoder *decoder, struct pt_snapshot *snapshot);
