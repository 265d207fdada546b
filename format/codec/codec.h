/*
 * Encodes and decodes the payload of a snapshots block. This folder deals only in bytes in memory;
 * files, framing and checksums are in format/tape. docs/format.md is the specification.
 *
 * The snapshots form a table with a row for each time. Each column is stored as its deltas from row
 * to row. A column's plan predicts every delta from the column's own past and from earlier columns,
 * and only the residual, by which the prediction is wrong, is entropy-coded.
 */
#pragma once

#include "format/codec/rows.h"
#include "lib/base/buf.h"
#include "lib/base/cursor.h"
#include "lib/base/thread_pool.h"
#include "lib/model/stream.h"

struct pt_encoder;

/* A `quick` one searches less: for blocks that will be repacked. */
struct pt_error *pt_encoder_create(bool quick, struct pt_encoder **encoder);
void pt_encoder_destroy(struct pt_encoder *encoder);
struct pt_error *pt_encode(struct pt_encoder *encoder, const struct pt_rows *rows,
                           const struct pt_schema *schema, struct pt_buf *out);

struct pt_decoder;

/* A `portable` one uses no optional instructions, even where the CPU has them. */
struct pt_error *pt_decoder_create(bool portable, struct pt_decoder **decoder);
void pt_decoder_destroy(struct pt_decoder *decoder);
/*
 * `payload` and `grouping` are borrowed until the last row has been taken, or pt_decoder_stop. With
 * a grouping, which may be NULL, rows come as subtotals where they can.
 */
struct pt_error *pt_decoder_start(struct pt_decoder *decoder, uint32_t count,
                                  struct pt_cursor payload, const struct pt_schema *schema,
                                  const struct pt_read_options *options,
                                  const struct pt_grouping *grouping);
/*
 * Sets the record's snapshot and subtotals, until the next call, to row 0 and then to each of the
 * block's `count` snapshots. Row 0 is a `repeat` of the snapshot before, and after subtotals any
 * row may be given again as one, with its readings.
 */
struct pt_error *pt_decoder_next(struct pt_decoder *decoder, struct pt_record *record,
                                 bool *repeat);
/* After starting: the bytes of the payload that follow its columns. */
struct pt_cursor pt_decoder_rest(const struct pt_decoder *decoder);
/* Its threads, which other work can share. */
struct pt_thread_pool *pt_decoder_thread_pool(struct pt_decoder *decoder);
/* Waits for the threads that decode ahead. */
void pt_decoder_stop(struct pt_decoder *decoder);
