#include "format/codec/context_codec.h"

_Static_assert((int)PT_CONTEXT_READ == PT_LOADED, "the rows keep only loaded readings");

static bool is_level(const struct pt_schema *schema, size_t series)
{
    return schema->context.at[series].flags & PT_CONTEXT_LEVEL;
}

/* Each counter is of an event of its own, which is all that the codec asks of a schema. */
static struct pt_error *describe_counters(struct pt_schema *counters, size_t count)
{
    size_t known = counters->series.len;
    PT_TRY(pt_vec_resize(&counters->events, count));
    PT_TRY(pt_vec_resize(&counters->series, count));
    for (size_t i = known; i < count; i++)
        counters->series.at[i].event = (uint32_t)i;
    return NULL;
}

void pt_context_encoder_deinit(struct pt_context_encoder *encoder)
{
    pt_rows_deinit(&encoder->rows);
    pt_encoder_destroy(encoder->encoder);
    pt_schema_deinit(&encoder->counters);
    pt_vec_deinit(&encoder->readings);
    pt_vec_deinit(&encoder->states);
}

struct pt_error *pt_context_encoder_add(struct pt_context_encoder *encoder,
                                        const struct pt_schema *schema,
                                        const struct pt_snapshot *snapshot)
{
    PT_TRY(pt_vec_reserve(&encoder->readings, 2 * snapshot->context_count));
    PT_TRY(pt_vec_reserve(&encoder->states, 2 * snapshot->context_count));
    struct pt_reading *readings = encoder->readings.at;
    uint8_t *states = encoder->states.at;
    size_t count = 0;
    for (size_t i = 0; i < snapshot->context_count; i++) {
        const struct pt_context_reading *from = &snapshot->context[i];
        states[count] = from->state;
        readings[count++] = (struct pt_reading){from->value};
        if (!is_level(schema, i))
            continue;
        /* These differences are nearly always 0, and then cost nothing. */
        states[count] = from->state;
        readings[count++] = (struct pt_reading){from->mean - from->value, from->value - from->low,
                                                from->high - from->value};
    }
    return pt_rows_add(&encoder->rows, &(struct pt_snapshot){
                                           .count = count, .readings = readings, .states = states});
}

struct pt_error *pt_context_encode(struct pt_context_encoder *encoder, struct pt_buf *out)
{
    if (encoder->rows.series) {
        if (!encoder->encoder)
            PT_TRY(pt_encoder_create(encoder->quick, &encoder->encoder));
        PT_TRY(describe_counters(&encoder->counters, encoder->rows.series));
        PT_TRY(pt_encode(encoder->encoder, &encoder->rows, &encoder->counters, out));
    }
    pt_rows_start_next(&encoder->rows);
    return NULL;
}

void pt_context_decoder_deinit(struct pt_context_decoder *decoder)
{
    pt_decoder_destroy(decoder->decoder);
    pt_schema_deinit(&decoder->counters);
    pt_vec_deinit(&decoder->readings);
}

struct pt_error *pt_context_decoder_start(struct pt_context_decoder *decoder, uint32_t count,
                                          struct pt_cursor in, const struct pt_schema *schema)
{
    static const struct pt_read_options everything = {0};
    if (!in.left || !schema->context.len)
        return NULL;
    if (!decoder->decoder)
        PT_TRY(pt_decoder_create(false, &decoder->decoder));
    size_t counters = 0;
    for (size_t i = 0; i < schema->context.len; i++)
        counters += 1 + is_level(schema, i);
    PT_TRY(describe_counters(&decoder->counters, counters));
    PT_TRY(pt_vec_reserve(&decoder->readings, schema->context.len));
    PT_TRY(pt_decoder_start(decoder->decoder, count, in, &decoder->counters, &everything, NULL));
    decoder->schema = schema;
    decoder->has_row = false;
    return NULL;
}

static struct pt_error *decode_row(struct pt_context_decoder *decoder)
{
    struct pt_record record;
    PT_TRY(pt_decoder_next(decoder->decoder, &record, &(bool){false}));
    const struct pt_snapshot *row = &record.snapshot;
    size_t count = 0;
    for (size_t i = 0; i < row->count; i++, count++) {
        struct pt_context_reading *to = &decoder->readings.at[count];
        *to = pt_context_value(row->readings[i].value, row->states[i]);
        if (!is_level(decoder->schema, count) || ++i == row->count)
            continue;
        to->mean += row->readings[i].value;
        to->low -= row->readings[i].enabled;
        to->high += row->readings[i].running;
    }
    decoder->readings.len = count;
    decoder->has_row = true;
    return NULL;
}

struct pt_error *pt_context_decoder_next(struct pt_context_decoder *decoder, bool repeat,
                                         struct pt_snapshot *snapshot)
{
    if (!decoder->schema)
        return NULL;
    if (!repeat || !decoder->has_row)
        PT_TRY(decode_row(decoder));
    snapshot->context_count = decoder->readings.len;
    snapshot->context = decoder->readings.at;
    return NULL;
}

void pt_context_decoder_stop(struct pt_context_decoder *decoder)
{
    if (decoder->decoder)
        pt_decoder_stop(decoder->decoder);
    decoder->schema = NULL;
}
