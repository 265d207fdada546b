/* The payload of a snapshots block. */
#pragma once

#include "format/tape/block.h"
#include "format/tape/rows.h"
#include "lib/model/stream.h"

/* `quick` searches less: for blocks that will be repacked. */
struct pt_error *pt_rows_encode(struct pt_buf *out, const struct pt_rows *rows,
                                const struct pt_schema *schema, bool quick);

struct pt_decoder;

struct pt_error *pt_decoder_create(struct pt_decoder **decoder);
void pt_decoder_destroy(struct pt_decoder *decoder);
/* `payload` is borrowed until the last row has been taken. */
struct pt_error *pt_decoder_start(struct pt_decoder *decoder, const struct pt_block *block,
                                  struct pt_cursor payload, const struct pt_schema *schema,
                                  const struct pt_read_options *options);
/* Gives row 0 and then the block's `count` snapshots, each valid until the next call. */
struct pt_error *pt_decoder_next(struct pt_decoder *decoder, struct pt_snapshot *snapshot);
