/*
 * Encodes and decodes the context of a block of snapshots. It follows the counters in the payload,
 * where a reader that knows only those ignores it. It has no coding of its own: the readings are
 * dressed up as counters, and go through a second encoder or decoder (codec.h).
 */
#pragma once

#include "format/codec/codec.h"

/* Set `quick`, and zero the rest. Deinit `rows` between segments. */
struct pt_context_encoder {
    bool quick;
    struct pt_rows rows;
    struct pt_encoder *encoder;
    struct pt_schema counters;
    PT_VEC(struct pt_reading) readings;
    PT_VEC(uint8_t) states;
};

void pt_context_encoder_deinit(struct pt_context_encoder *encoder);
/* Takes every snapshot of the block, with or without context. */
struct pt_error *pt_context_encoder_add(struct pt_context_encoder *encoder,
                                        const struct pt_schema *schema,
                                        const struct pt_snapshot *snapshot);
/* Appends the block's context, if it has any, and starts the next block. */
struct pt_error *pt_context_encode(struct pt_context_encoder *encoder, struct pt_buf *out);

/* Zeroed, it is stopped. */
struct pt_context_decoder {
    const struct pt_schema *schema; /* NULL while it is stopped */
    bool has_row;
    struct pt_decoder *decoder;
    struct pt_schema counters;
    PT_VEC(struct pt_context_reading) readings;
};

void pt_context_decoder_deinit(struct pt_context_decoder *decoder);
/* `in` is what follows the counters, and may be empty. It is borrowed until the decoder stops. */
struct pt_error *pt_context_decoder_start(struct pt_context_decoder *decoder, uint32_t count,
                                          struct pt_cursor in, const struct pt_schema *schema);
/* Gives its context to each snapshot of pt_decoder_next, unless it is stopped. */
struct pt_error *pt_context_decoder_next(struct pt_context_decoder *decoder, bool repeat,
                                         struct pt_snapshot *snapshot);
void pt_context_decoder_stop(struct pt_context_decoder *decoder);
