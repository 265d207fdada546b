/*
 * Encodes and decodes the payload of a block of memory samples. Samples come from few instructions
 * and few threads, so those go into two dictionaries. The other fields are stored column by column,
 * in an order that puts similar values together. The result is meant to be compressed with zstd,
 * which the container does.
 */
#pragma once

#include "lib/base/buf.h"
#include "lib/base/cursor.h"
#include "lib/model/stream.h"

enum {
    PT_BLOCK_MOST_SAMPLES = 1 << 16
};

struct pt_error *pt_samples_encode(struct pt_buf *out, const struct pt_sample *samples,
                                   size_t count, const struct pt_schema *schema);
/* Checks every index against the schema. */
struct pt_error *pt_samples_decode(struct pt_cursor in, const struct pt_schema *schema,
                                   struct pt_sample *samples, size_t count);
