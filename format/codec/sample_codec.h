/* The payload of a samples block, before zstd. */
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
