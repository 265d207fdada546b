#include "format/codec/lazy_decoder.h"

void pt_lazy_decoder_deinit(struct pt_lazy_decoder *decoder)
{
    pt_vec_deinit(&decoder->heads);
    pt_columns_deinit(&decoder->columns);
    pt_vec_deinit(&decoder->readings);
    pt_vec_deinit(&decoder->states);
}

static size_t last_row(const struct pt_lazy_decoder *decoder)
{
    return decoder->heads.len - 1;
}

struct pt_error *pt_lazy_decoder_load(struct pt_lazy_decoder *decoder, struct pt_cursor payload,
                                      const struct pt_read_options *options)
{
    decoder->row = decoder->chunk_rows = 0;
    decoder->failed = false;
    return pt_columns_read(&decoder->columns, (uint32_t)last_row(decoder), payload, decoder->schema,
                           options);
}

static void decode_columns(struct pt_lazy_decoder *decoder, size_t from, size_t to)
{
    for (struct pt_column *column = decoder->columns.list.at + from; from < to; from++, column++)
        if (column->needed &&
            !decoder->decode(column, &decoder->table, decoder->rows_before, decoder->chunk_rows))
            decoder->failed = true;
}

/* Moves on by as many rows as the columns hold, up to `row`, and decodes their heads. */
static void begin_chunk(struct pt_lazy_decoder *decoder, size_t row)
{
    decoder->rows_before = decoder->chunk_rows;
    decoder->chunk_rows = PT_MIN(row - decoder->row, decoder->columns.chunk_rows);
    decoder->row += decoder->chunk_rows;
    decode_columns(decoder, 0, PT_HEAD_COLUMNS);
}

static struct pt_error *decode_heads(struct pt_lazy_decoder *decoder)
{
    const struct pt_column *columns = decoder->columns.list.at;
    uint64_t head[PT_HEAD_COLUMNS];
    for (size_t i = 0; i < PT_HEAD_COLUMNS; i++)
        head[i] = columns[i].bases[0];
    for (size_t row = 0, at = 0;; row++, at++) {
        if (decoder->failed || head[PT_COLUMN_PHASE] > decoder->schema->phases.len)
            return pt_columns_malformed();
        decoder->heads.at[row] = pt_columns_head(head);
        if (row == last_row(decoder))
            return NULL;
        if (row == decoder->row) {
            begin_chunk(decoder, last_row(decoder));
            at = 0;
        }
        for (size_t i = 0; i < PT_HEAD_COLUMNS; i++)
            head[i] += columns[i].x[at];
    }
}

struct pt_error *pt_lazy_decoder_start(struct pt_lazy_decoder *decoder, uint32_t count,
                                       struct pt_cursor payload, const struct pt_schema *schema)
{
    const struct pt_columns *columns = &decoder->columns;
    if (!decoder->decode) {
        decoder->decode = pt_column_decoder_for(false);
        pt_rice_table_init(&decoder->table);
    }
    decoder->schema = schema;
    PT_TRY(pt_vec_resize(&decoder->heads, count + 1));
    PT_TRY(pt_lazy_decoder_load(decoder, payload,
                                &(struct pt_read_options){.wants = pt_wants_no_series}));
    PT_TRY(decode_heads(decoder));
    decoder->row = 0;
    decoder->rest = columns->rest;
    PT_TRY(pt_vec_resize(&decoder->readings, columns->series));
    PT_TRY(pt_vec_resize(&decoder->states, columns->series));
    decoder->same_states = true;
    for (size_t i = PT_HEAD_COLUMNS; i < columns->list.len; i += PT_FIELDS) {
        pt_assemble_bases(pt_columns_bundle(columns, i),
                          (struct pt_row_view){decoder->readings.at, decoder->states.at});
        decoder->same_states &= pt_plan_is_zero(&columns->list.at[i + PT_FIELD_STATE].plan);
    }
    return NULL;
}

static void add_chunk(void *context, size_t job)
{
    struct pt_lazy_decoder *decoder = context;
    const struct pt_columns *columns = &decoder->columns;
    for (size_t i = columns->jobs.at[job]; i < columns->jobs.at[job + 1]; i += PT_FIELDS) {
        decode_columns(decoder, i, i + PT_FIELDS);
        if (columns->list.at[i].wanted)
            pt_assemble_growth(pt_columns_bundle(columns, i), decoder->chunk_rows,
                               decoder->readings.at);
    }
}

struct pt_error *pt_lazy_decoder_advance(struct pt_lazy_decoder *decoder, size_t row,
                                         struct pt_thread_pool *pool)
{
    const struct pt_columns *columns = &decoder->columns;
    if (row < decoder->row || row > last_row(decoder))
        return pt_columns_malformed();
    while (decoder->row < row && !decoder->failed) {
        size_t jobs = columns->jobs.len - 1;
        begin_chunk(decoder, row);
        pt_thread_pool_start(pool, add_chunk, decoder, jobs,
                             jobs > 1 &&
                                 columns->series * decoder->chunk_rows >= PT_THREADED_READINGS);
        pt_thread_pool_finish(pool);
    }
    return decoder->failed ? pt_columns_malformed() : NULL;
}

void pt_lazy_decoder_fill(const struct pt_lazy_decoder *decoder, struct pt_snapshot *snapshot)
{
    snapshot->count = decoder->readings.len;
    snapshot->readings = decoder->readings.at;
    snapshot->states = decoder->states.at;
}
