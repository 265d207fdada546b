#include "format/tape/codec.h"

struct pt_error *pt_rows_encode(struct pt_buf *out, const struct pt_rows *rows,
                                const struct pt_schema *schema, bool quick)
{
    (void)schema;
    (void)quick;
    pt_buf_varint(out, rows->series);
    for (size_t r = 0; r < rows->heads.len; r++) {
        pt_buf_varint(out, rows->heads.at[r].time_ns);
        pt_buf_varint(out, rows->heads.at[r].flags);
        pt_buf_varint(out, rows->heads.at[r].phase);
        for (size_t i = r * rows->stride; i < r * rows->stride + rows->series; i++) {
            struct pt_reading now = rows->readings.at[i], before = {0};
            if (r)
                before = rows->readings.at[i - rows->stride];
            pt_buf_byte(out, rows->states.at[i]);
            pt_buf_varint(out, now.value - before.value);
            pt_buf_varint(out, now.enabled - before.enabled);
            pt_buf_varint(out, now.running - before.running);
        }
    }
    return pt_buf_check(out);
}

struct pt_decoder {
    struct pt_cursor in;
    size_t phases;
    PT_VEC(struct pt_reading) readings;
    PT_VEC(uint8_t) states;
};

struct pt_error *pt_decoder_create(struct pt_decoder **decoder)
{
    *decoder = calloc(1, sizeof **decoder);
    return *decoder ? NULL : pt_fail_memory();
}

void pt_decoder_destroy(struct pt_decoder *decoder)
{
    if (!decoder)
        return;
    pt_vec_deinit(&decoder->readings);
    pt_vec_deinit(&decoder->states);
    free(decoder);
}

struct pt_error *pt_decoder_start(struct pt_decoder *decoder, const struct pt_block *block,
                                  struct pt_cursor payload, const struct pt_schema *schema,
                                  const struct pt_read_options *options)
{
    (void)block;
    (void)options;
    uint64_t series = pt_cursor_varint(&payload);
    if (series > schema->series.len)
        return pt_fail(PT_ERROR_DATA, "a block has more series than its schema");
    decoder->in = payload;
    decoder->phases = schema->phases.len;
    decoder->readings.len = 0;
    PT_TRY(pt_vec_resize(&decoder->readings, series));
    return pt_vec_resize(&decoder->states, series);
}

struct pt_error *pt_decoder_next(struct pt_decoder *decoder, struct pt_snapshot *snapshot)
{
    struct pt_cursor *in = &decoder->in;
    snapshot->time_ns = pt_cursor_varint(in);
    snapshot->flags = (uint32_t)pt_cursor_varint(in);
    snapshot->phase = (uint32_t)pt_cursor_varint(in);
    snapshot->count = decoder->readings.len;
    snapshot->readings = decoder->readings.at;
    snapshot->states = decoder->states.at;
    for (size_t i = 0; i < snapshot->count; i++) {
        decoder->states.at[i] = (uint8_t)pt_cursor_le(in, 1);
        decoder->readings.at[i].value += pt_cursor_varint(in);
        decoder->readings.at[i].enabled += pt_cursor_varint(in);
        decoder->readings.at[i].running += pt_cursor_varint(in);
    }
    if (in->failed || snapshot->phase > decoder->phases)
        return pt_fail(PT_ERROR_DATA, "a block of snapshots is malformed");
    return NULL;
}
