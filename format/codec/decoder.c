/*
 * Decodes a payload of snapshots in chunks of a few rows. While the caller reads one chunk, other
 * threads make the next. Where the caller wants only sums, the threads add the deltas up instead of
 * making readings; if they meet a row that sums cannot express, the payload is decoded again in
 * full.
 */
#include "format/codec/codec.h"
#include "format/codec/job_groups.h"
#include "lib/base/thread_pool.h"

#include <stdatomic.h>

struct chunk {
    size_t rows;
    PT_VEC(uint64_t) heads; /* PT_HEAD_COLUMNS for each row */
    PT_VEC(struct pt_reading) readings;
    PT_VEC(uint8_t) states;
    PT_VEC(struct pt_subtotal) subtotals; /* by job, then row, then the job's group */
};

struct pt_decoder {
    pt_column_decoder *decode;
    struct pt_rice_table table;
    struct pt_thread_pool pool;

    uint32_t count;
    struct pt_cursor payload;
    const struct pt_schema *schema;
    const struct pt_read_options *options;
    struct pt_columns columns;
    struct pt_job_groups job_groups;
    PT_VEC(struct pt_subtotal) subtotals; /* of the latest row; empty if rows have readings */

    size_t undecoded, before; /* rows not yet started on, and those of the chunk before */
    struct chunk chunks[2], *reading, *making;
    size_t row, given; /* the next row of `reading`, and of the block */
    atomic_bool failed, odd;
};

struct pt_error *pt_decoder_create(bool portable, struct pt_decoder **decoder)
{
    *decoder = calloc(1, sizeof **decoder);
    if (!*decoder)
        return pt_fail_memory();
    (*decoder)->decode = pt_column_decoder_for(portable);
    pt_rice_table_init(&(*decoder)->table);
    pt_thread_pool_init(&(*decoder)->pool);
    return NULL;
}

struct pt_thread_pool *pt_decoder_thread_pool(struct pt_decoder *decoder)
{
    return &decoder->pool;
}

struct pt_cursor pt_decoder_rest(const struct pt_decoder *decoder)
{
    return decoder->columns.rest;
}

void pt_decoder_stop(struct pt_decoder *decoder)
{
    pt_thread_pool_finish(&decoder->pool);
}

void pt_decoder_destroy(struct pt_decoder *decoder)
{
    if (!decoder)
        return;
    pt_thread_pool_deinit(&decoder->pool);
    pt_columns_deinit(&decoder->columns);
    pt_job_groups_deinit(&decoder->job_groups);
    pt_vec_deinit(&decoder->subtotals);
    for (struct chunk *chunk = decoder->chunks; chunk < decoder->chunks + 2; chunk++) {
        pt_vec_deinit(&chunk->heads);
        pt_vec_deinit(&chunk->readings);
        pt_vec_deinit(&chunk->states);
        pt_vec_deinit(&chunk->subtotals);
    }
    free(decoder);
}

static size_t job_count(const struct pt_decoder *decoder)
{
    return decoder->columns.jobs.len - 1;
}

static struct pt_row_view row_of(const struct pt_decoder *decoder, const struct chunk *chunk,
                                 size_t row)
{
    size_t at = row * decoder->columns.series;
    return (struct pt_row_view){chunk->readings.at + at, chunk->states.at + at};
}

static struct pt_subtotal *subtotals_of(const struct pt_decoder *decoder, const struct chunk *chunk,
                                        size_t job, size_t row)
{
    const struct pt_job_groups *groups = &decoder->job_groups;
    return chunk->subtotals.at + groups->starts.at[job] * decoder->columns.chunk_rows +
           row * pt_job_grouping(groups, job).count;
}

/* There are too many streams for the hardware to see what comes next. */
static void prefetch(const struct pt_bit_reader *stream, size_t share)
{
    size_t from = stream->at / 8,
           to = PT_MIN(stream->size, from + PT_MIN(stream->size / share + 64, 4096));
    for (; from < to; from += 64)
        __builtin_prefetch(stream->bytes + from);
}

static void decode_columns(struct pt_decoder *decoder, size_t from, size_t to)
{
    for (size_t i = from; i < to; i++) {
        struct pt_column *column = &decoder->columns.list.at[i];
        if (column->needed) {
            size_t chunks = decoder->count / decoder->columns.chunk_rows;
            prefetch(&column->classes, chunks);
            prefetch(&column->raw, chunks);
        }
        if (column->needed &&
            !decoder->decode(column, &decoder->table, decoder->before, decoder->making->rows))
            decoder->failed = true;
    }
}

static void make_readings(void *context, size_t job)
{
    struct pt_decoder *decoder = context;
    const struct pt_columns *columns = &decoder->columns;
    size_t from = columns->jobs.at[job], to = columns->jobs.at[job + 1];
    decode_columns(decoder, from, to);
    /* Row by row, so that the readings being written stay in the cache. */
    struct pt_row_view above = row_of(decoder, decoder->reading, decoder->reading->rows - 1);
    for (size_t row = 0; row < decoder->making->rows; row++) {
        struct pt_row_view here = row_of(decoder, decoder->making, row);
        for (size_t i = from; i < to; i += PT_FIELDS)
            if (columns->list.at[i].wanted)
                pt_assemble_row(pt_columns_bundle(columns, i), row, above, here);
        above = here;
    }
}

/* Passing every reading to another core costs more than decoding it; subtotals are few. */
static void make_subtotals(void *context, size_t job)
{
    struct pt_decoder *decoder = context;
    const struct pt_columns *columns = &decoder->columns;
    struct pt_subtotal *subtotals = subtotals_of(decoder, decoder->making, job, 0);
    size_t rows = decoder->making->rows;
    const struct pt_grouping grouping = pt_job_grouping(&decoder->job_groups, job);
    memset(subtotals, 0, rows * grouping.count * sizeof *subtotals);
    for (size_t i = columns->jobs.at[job]; i < columns->jobs.at[job + 1]; i += PT_FIELDS) {
        decode_columns(decoder, i, i + PT_FIELDS);
        if (columns->list.at[i].wanted &&
            !pt_assemble_subtotals(pt_columns_bundle(columns, i), rows, &grouping, subtotals))
            decoder->odd = true;
    }
}

static void start_chunk(struct pt_decoder *decoder, size_t before)
{
    struct chunk *making = decoder->making;
    decoder->before = before;
    making->rows = PT_MIN(decoder->undecoded, decoder->columns.chunk_rows);
    decoder->undecoded -= making->rows;
    if (!making->rows)
        return;
    decode_columns(decoder, 0, PT_HEAD_COLUMNS);
    const uint64_t *above =
        decoder->reading->heads.at + (decoder->reading->rows - 1) * PT_HEAD_COLUMNS;
    uint64_t *heads = making->heads.at;
    for (size_t row = 0; row < making->rows; row++, above = heads, heads += PT_HEAD_COLUMNS) {
        for (size_t i = 0; i < PT_HEAD_COLUMNS; i++)
            heads[i] = above[i] + decoder->columns.list.at[i].x[row];
        if (heads[PT_COLUMN_FLAGS] & (PT_SNAPSHOT_BASE | PT_SNAPSHOT_GAP))
            decoder->odd = true;
    }
    pt_thread_pool_start(&decoder->pool, decoder->subtotals.len ? make_subtotals : make_readings,
                         decoder, job_count(decoder),
                         decoder->columns.series * decoder->count >= PT_THREADED_READINGS);
}

/* Subtotals pay only if they are far fewer than the readings. */
static struct pt_error *choose_subtotals(struct pt_decoder *decoder,
                                         const struct pt_grouping *grouping)
{
    const struct pt_columns *columns = &decoder->columns;
    decoder->subtotals.len = 0;
    if (!grouping || 2 * grouping->count > columns->series)
        return NULL;
    for (size_t i = PT_HEAD_COLUMNS; i < columns->list.len; i += PT_FIELDS)
        if (columns->list.at[i].wanted && !pt_assemble_is_plain(pt_columns_bundle(columns, i)))
            return NULL;
    PT_TRY(pt_job_groups_make(&decoder->job_groups, columns, grouping));
    size_t count = decoder->job_groups.groups.len;
    return count && 2 * count <= columns->series
               ? pt_vec_resize(&decoder->subtotals, grouping->count)
               : NULL;
}

/* Row 0 goes to the first row of `reading`. States seldom change, so they go to every row. */
static void fill_in_bases(struct pt_decoder *decoder)
{
    const struct pt_columns *columns = &decoder->columns;
    const struct chunk *first = decoder->reading;
    for (size_t i = 0; i < PT_HEAD_COLUMNS; i++)
        first->heads.at[i] = columns->list.at[i].bases[0];
    for (size_t i = PT_HEAD_COLUMNS; i < columns->list.len; i += PT_FIELDS)
        pt_assemble_bases(pt_columns_bundle(columns, i), row_of(decoder, first, 0));
    for (struct chunk *chunk = decoder->chunks;
         chunk < decoder->chunks + 2 && !decoder->subtotals.len; chunk++)
        for (size_t row = chunk == first; row < columns->chunk_rows; row++)
            memcpy(row_of(decoder, chunk, row).states, first->states.at, columns->series);
}

static struct pt_error *start(struct pt_decoder *decoder, const struct pt_grouping *grouping)
{
    const struct pt_columns *columns = &decoder->columns;
    pt_decoder_stop(decoder);
    PT_TRY(pt_columns_read(&decoder->columns, decoder->count, decoder->payload, decoder->schema,
                           decoder->options));
    PT_TRY(choose_subtotals(decoder, grouping));
    size_t rows = columns->chunk_rows,
           readings = (decoder->subtotals.len ? 1 : rows) * columns->series,
           subtotals = decoder->subtotals.len ? rows * decoder->job_groups.groups.len : 0;
    for (struct chunk *chunk = decoder->chunks; chunk < decoder->chunks + 2; chunk++) {
        PT_TRY(pt_vec_resize(&chunk->heads, rows * PT_HEAD_COLUMNS));
        PT_TRY(pt_vec_resize(&chunk->readings, readings));
        PT_TRY(pt_vec_resize(&chunk->states, readings));
        PT_TRY(pt_vec_resize(&chunk->subtotals, subtotals));
    }
    decoder->reading = &decoder->chunks[0];
    decoder->making = &decoder->chunks[1];
    decoder->reading->rows = 1;
    decoder->row = decoder->given = 0;
    decoder->undecoded = decoder->count;
    decoder->failed = decoder->odd = false;
    fill_in_bases(decoder);
    start_chunk(decoder, 0);
    return NULL;
}

struct pt_error *pt_decoder_start(struct pt_decoder *decoder, uint32_t count,
                                  struct pt_cursor payload, const struct pt_schema *schema,
                                  const struct pt_read_options *options,
                                  const struct pt_grouping *grouping)
{
    pt_decoder_stop(decoder);
    decoder->count = count;
    decoder->payload = payload;
    decoder->schema = schema;
    decoder->options = options;
    return start(decoder, grouping);
}

static const struct pt_subtotal *add_jobs(const struct pt_decoder *decoder, size_t row)
{
    const struct pt_job_groups *groups = &decoder->job_groups;
    struct pt_subtotal *sums = decoder->subtotals.at;
    memset(sums, 0, decoder->subtotals.len * sizeof *sums);
    for (size_t job = 0; job < job_count(decoder); job++) {
        const struct pt_subtotal *part = subtotals_of(decoder, decoder->reading, job, row);
        for (size_t i = groups->starts.at[job]; i < groups->starts.at[job + 1]; i++)
            pt_subtotal_merge(&sums[groups->groups.at[i]], part++);
    }
    return sums;
}

/*
 * A row cannot be given as subtotals: start again, and give the readings of the last row as a base.
 */
static struct pt_error *fall_back(struct pt_decoder *decoder, struct pt_record *record,
                                  bool *repeat)
{
    size_t given = decoder->given;
    PT_TRY(start(decoder, NULL));
    while (decoder->given < given)
        PT_TRY(pt_decoder_next(decoder, record, repeat));
    *repeat = true;
    return NULL;
}

struct pt_error *pt_decoder_next(struct pt_decoder *decoder, struct pt_record *record, bool *repeat)
{
    if (decoder->row == decoder->reading->rows) {
        pt_thread_pool_finish(&decoder->pool);
        if (decoder->failed)
            return pt_columns_malformed();
        if (decoder->odd && decoder->subtotals.len)
            return fall_back(decoder, record, repeat);
        struct chunk *made = decoder->making;
        decoder->making = decoder->reading;
        decoder->reading = made;
        decoder->row = 0;
        start_chunk(decoder, made->rows);
    }
    size_t row = decoder->row++;
    const uint64_t *heads = decoder->reading->heads.at + row * PT_HEAD_COLUMNS;
    if (heads[PT_COLUMN_PHASE] > decoder->schema->phases.len)
        return pt_columns_malformed();
    *repeat = !decoder->given++;
    struct pt_snapshot *snapshot = &record->snapshot;
    record->subtotals = NULL;
    const struct pt_row_head head = pt_columns_head(heads);
    *snapshot = (struct pt_snapshot){head.time_ns, head.flags, head.phase};
    if (decoder->subtotals.len && !*repeat) {
        record->subtotals = add_jobs(decoder, row);
        return NULL;
    }
    struct pt_row_view view = row_of(decoder, decoder->reading, row);
    snapshot->count = decoder->columns.series;
    snapshot->readings = view.readings;
    snapshot->states = view.states;
    return NULL;
}
