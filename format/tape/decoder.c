/* Decodes a block in chunks of a few rows: other threads make the next while this one is read. */
#include "format/tape/codec.h"
#include "format/tape/column.h"
#include "lib/base/crew.h"

#include <stdatomic.h>

enum { CHUNK_READINGS = 1 << 16, CHUNK_ROWS = 256, THREADED_READINGS = 1 << 15 };

struct chunk {
    size_t rows;
    PT_VEC(uint64_t) heads; /* PT_HEAD_COLUMNS for each row */
    PT_VEC(struct pt_reading) readings;
    PT_VEC(uint8_t) states;
};

struct pt_decoder {
    pt_column_decoder *decode;
    struct pt_crew crew;
    struct pt_bundles bundles;
    PT_VEC(struct pt_column) columns;
    PT_VEC(size_t) jobs; /* the first column of each, and the end of the last */
    PT_VEC(uint64_t) memory;
    size_t used; /* of `memory` */

    size_t series, phases, chunk_rows;
    bool threaded;
    size_t undecoded, before; /* rows not yet started on, and those of the chunk before */
    struct chunk chunks[2], *reading, *making;
    size_t row; /* the next one of `reading` */
    atomic_bool failed;
};

struct pt_error *pt_decoder_create(bool portable, struct pt_decoder **decoder)
{
    *decoder = calloc(1, sizeof **decoder);
    if (!*decoder)
        return pt_fail_memory();
    (*decoder)->decode = pt_column_decoder_for(portable);
    pt_crew_init(&(*decoder)->crew);
    return NULL;
}

void pt_decoder_stop(struct pt_decoder *decoder)
{
    pt_crew_finish(&decoder->crew);
}

void pt_decoder_destroy(struct pt_decoder *decoder)
{
    if (!decoder)
        return;
    pt_crew_deinit(&decoder->crew);
    pt_bundles_deinit(&decoder->bundles);
    pt_vec_deinit(&decoder->columns);
    pt_vec_deinit(&decoder->jobs);
    pt_vec_deinit(&decoder->memory);
    for (struct chunk *chunk = decoder->chunks; chunk < decoder->chunks + 2; chunk++) {
        pt_vec_deinit(&chunk->heads);
        pt_vec_deinit(&chunk->readings);
        pt_vec_deinit(&chunk->states);
    }
    free(decoder);
}

static struct pt_error *malformed(void)
{
    return pt_fail(PT_ERROR_DATA, "a block of snapshots is malformed");
}

static struct pt_scatter scatter_of(const struct pt_decoder *decoder, size_t column, const struct chunk *chunk)
{
    static const uint32_t heads[PT_HEAD_COLUMNS] = {PT_COLUMN_TIME, PT_COLUMN_FLAGS, PT_COLUMN_PHASE};
    const struct pt_bundle *bundle = pt_column_bundle(&decoder->bundles, column);
    if (!bundle)
        return (struct pt_scatter){(char *)chunk->heads.at, sizeof(uint64_t) * PT_HEAD_COLUMNS,
                                   sizeof(uint64_t), &heads[column]};
    const uint32_t *series = decoder->bundles.series.at + bundle->first;
    if (pt_column_field(column) == PT_FIELD_STATE)
        return (struct pt_scatter){(char *)chunk->states.at, decoder->series, 1, series};
    return (struct pt_scatter){(char *)chunk->readings.at + pt_field_offset(pt_column_field(column)),
                               decoder->series * sizeof(struct pt_reading), sizeof(struct pt_reading), series};
}

static bool never_changes(const struct pt_column *column)
{
    return pt_plan_is_constant(&column->plan) && !column->plan.constant;
}

static void decode_columns(struct pt_decoder *decoder, size_t from, size_t to)
{
    for (size_t i = from; i < to; i++) {
        struct pt_column *column = &decoder->columns.at[i];
        if (!column->needed || never_changes(column))
            continue;
        struct pt_scatter scatter = scatter_of(decoder, i, decoder->making);
        if (!decoder->decode(column, decoder->before, decoder->making->rows, column->wanted ? &scatter : NULL))
            decoder->failed = true;
    }
}

static void do_job(void *context, size_t job)
{
    struct pt_decoder *decoder = context;
    decode_columns(decoder, decoder->jobs.at[job], decoder->jobs.at[job + 1]);
}

static void start_chunk(struct pt_decoder *decoder, size_t before)
{
    decoder->before = before;
    decoder->making->rows = PT_MIN(decoder->undecoded, decoder->chunk_rows);
    decoder->undecoded -= decoder->making->rows;
    if (!decoder->making->rows)
        return;
    decode_columns(decoder, 0, PT_HEAD_COLUMNS);
    pt_crew_start(&decoder->crew, do_job, decoder, decoder->jobs.len - 1, decoder->threaded);
}

/* Counts the words on the first pass, when `memory` is empty, and hands them out on the second. */
static void *take(struct pt_decoder *decoder, size_t bytes)
{
    size_t at = decoder->used;
    decoder->used += (bytes + 7) / 8;
    return decoder->memory.len ? decoder->memory.at + at : NULL;
}

static void give_memory(struct pt_decoder *decoder, struct pt_column *column)
{
    const struct pt_plan *plan = &column->plan;
    size_t lanes = column->lanes;
    const struct pt_column *original = pt_plan_is_copy(plan) ? column - plan->terms[0].distance : NULL;
    if (original && original->lanes == lanes) {
        column->x = original->x;
        return;
    }
    uint64_t *x = take(decoder, (decoder->chunk_rows + 1) * lanes * sizeof *x);
    column->x = x ? x + lanes : NULL;
    for (size_t i = 0; x && pt_plan_is_constant(plan) && i < decoder->chunk_rows * lanes; i++)
        column->x[i] = plan->constant;
    if (pt_plan_is_constant(plan))
        return;
    column->errors = take(decoder, lanes * sizeof *column->errors);
    column->means = take(decoder, lanes * sizeof *column->means);
    column->recent = take(decoder, lanes);
    column->adaptive = plan->coder == PT_CODER_ADAPTIVE ? take(decoder, sizeof *column->adaptive) : NULL;
    if (column->adaptive)
        pt_adaptive_start(column->adaptive, &column->classes);
}

static struct pt_error *read_plan(struct pt_decoder *decoder, struct pt_cursor *in, size_t number)
{
    struct pt_column *column = &decoder->columns.at[number];
    const struct pt_bundle *bundle = pt_column_bundle(&decoder->bundles, number);
    column->lanes = bundle ? bundle->lanes : 1;
    PT_TRY(pt_plan_get(in, &column->plan));
    for (size_t k = 0; k < column->plan.term_count; k++) {
        uint32_t distance = column->plan.terms[k].distance;
        if (distance > number || (distance != number && (column - distance)->lanes != column->lanes))
            return malformed();
    }
    return NULL;
}

static void read_bases(struct pt_decoder *decoder, struct pt_cursor *in, struct pt_column *column)
{
    const struct pt_column *original = pt_plan_is_copy(&column->plan) ? column - column->plan.terms[0].distance : NULL;
    column->totals = take(decoder, column->lanes * sizeof *column->totals);
    for (size_t lane = 0; lane < column->lanes; lane++) {
        uint64_t difference = pt_unzigzag(pt_cursor_varint(in));
        if (column->totals)
            column->totals[lane] = difference + (original ? original->totals[lane % original->lanes]
                                                 : lane   ? column->totals[lane - 1] : 0);
    }
}

static void mark_needs(struct pt_decoder *decoder, const struct pt_schema *schema, const struct pt_read_options *options)
{
    for (size_t i = decoder->columns.len; i--;) {
        struct pt_column *column = &decoder->columns.at[i];
        const struct pt_bundle *bundle = pt_column_bundle(&decoder->bundles, i);
        column->wanted = !bundle || !options->wants;
        for (size_t lane = 0; !column->wanted && lane < column->lanes; lane++)
            column->wanted = options->wants(options->wants_context, schema, decoder->bundles.series.at[bundle->first + lane]);
        column->needed |= column->wanted;
        for (size_t k = 0; column->needed && k < column->plan.term_count; k++)
            (column - column->plan.terms[k].distance)->needed = true;
    }
}

static struct pt_error *read_columns(struct pt_decoder *decoder, struct pt_cursor in,
                                     const struct pt_schema *schema, const struct pt_read_options *options)
{
    decoder->used = decoder->columns.len = 0;
    PT_TRY(pt_vec_resize(&decoder->columns, pt_column_count(&decoder->bundles)));
    for (size_t i = 0; i < decoder->columns.len; i++) {
        PT_TRY(read_plan(decoder, &in, i));
        read_bases(decoder, &in, &decoder->columns.at[i]);
    }
    mark_needs(decoder, schema, options);
    PT_EACH (column, &decoder->columns) {
        const struct pt_plan *plan = &column->plan;
        column->classes = (struct pt_bit_reader){pt_cursor_bytes(&in, plan->class_bytes), plan->class_bytes, 0};
        column->raw = (struct pt_bit_reader){pt_cursor_bytes(&in, plan->raw_bytes), plan->raw_bytes, 0};
        if (in.failed)
            return malformed();
        if (column->needed)
            give_memory(decoder, column);
    }
    return NULL;
}

/* A job is one or more whole tiers, and no column refers to another job's. */
static struct pt_error *split_jobs(struct pt_decoder *decoder)
{
    size_t reach = SIZE_MAX;
    decoder->jobs.len = 0;
    PT_TRY(pt_vec_push(&decoder->jobs, decoder->columns.len));
    for (size_t i = decoder->columns.len; i-- > PT_HEAD_COLUMNS;) {
        const struct pt_plan *plan = &decoder->columns.at[i].plan;
        for (size_t k = 0; k < plan->term_count; k++)
            if (i - plan->terms[k].distance >= PT_HEAD_COLUMNS)
                reach = PT_MIN(reach, i - plan->terms[k].distance);
        const struct pt_bundle *bundle = pt_column_bundle(&decoder->bundles, i);
        bool starts_tier = i == PT_HEAD_COLUMNS || (!pt_column_field(i) && bundle[-1].tier != bundle->tier);
        if (starts_tier && reach >= i)
            PT_TRY(pt_vec_push(&decoder->jobs, i));
    }
    for (size_t *a = decoder->jobs.at, *b = a + decoder->jobs.len - 1, swap; a < b; a++, b--) {
        swap = *a;
        *a = *b;
        *b = swap;
    }
    return NULL;
}

/* Row 0 goes to the first row of `reading`, and what never changes to every row there is. */
static void fill_in_bases(struct pt_decoder *decoder)
{
    const struct chunk *first = decoder->reading;
    for (size_t i = 0; i < decoder->columns.len; i++) {
        const struct pt_column *column = &decoder->columns.at[i];
        struct pt_scatter scatter = scatter_of(decoder, i, first);
        for (size_t lane = 0; lane < column->lanes; lane++) {
            char *out = scatter.out + scatter.series[lane] * scatter.size;
            if (scatter.size == 1)
                *out = (char)(column->totals[lane] & PT_STATE_MASK);
            else
                *(uint64_t *)out = column->totals[lane];
        }
    }
    for (struct chunk *chunk = decoder->chunks; chunk < decoder->chunks + 2; chunk++) {
        for (size_t row = chunk == first; row < decoder->chunk_rows; row++) {
            size_t series = decoder->series;
            memcpy(chunk->heads.at + row * PT_HEAD_COLUMNS, first->heads.at, PT_HEAD_COLUMNS * sizeof(uint64_t));
            memcpy(chunk->readings.at + row * series, first->readings.at, series * sizeof(struct pt_reading));
            memcpy(chunk->states.at + row * series, first->states.at, series);
        }
    }
}

struct pt_error *pt_decoder_start(struct pt_decoder *decoder, uint32_t count, struct pt_cursor in,
                                  const struct pt_schema *schema, const struct pt_read_options *options)
{
    pt_decoder_stop(decoder);
    uint64_t series = pt_cursor_varint(&in), width = pt_cursor_varint(&in);
    if (series > schema->series.len || series > in.left / PT_FIELDS || !width || width > PT_MOST_LANES)
        return malformed();
    decoder->series = series;
    decoder->phases = schema->phases.len;
    decoder->chunk_rows = PT_MAX(1, PT_MIN(PT_MIN(count, CHUNK_ROWS), CHUNK_READINGS / (series + 1)));
    decoder->threaded = series * count >= THREADED_READINGS;
    PT_TRY(pt_bundles_make(&decoder->bundles, schema, series, (uint32_t)width));
    decoder->memory.len = 0;
    PT_TRY(read_columns(decoder, in, schema, options));
    PT_TRY(pt_vec_resize(&decoder->memory, decoder->used));
    PT_TRY(read_columns(decoder, in, schema, options));
    PT_TRY(split_jobs(decoder));
    for (struct chunk *chunk = decoder->chunks; chunk < decoder->chunks + 2; chunk++) {
        PT_TRY(pt_vec_reserve(&chunk->heads, decoder->chunk_rows * PT_HEAD_COLUMNS));
        PT_TRY(pt_vec_reserve(&chunk->readings, decoder->chunk_rows * series));
        PT_TRY(pt_vec_reserve(&chunk->states, decoder->chunk_rows * series));
    }
    decoder->reading = &decoder->chunks[0];
    decoder->making = &decoder->chunks[1];
    decoder->reading->rows = 1;
    decoder->row = 0;
    decoder->undecoded = count;
    decoder->failed = false;
    fill_in_bases(decoder);
    start_chunk(decoder, 0);
    return NULL;
}

struct pt_error *pt_decoder_next(struct pt_decoder *decoder, struct pt_snapshot *snapshot)
{
    if (decoder->row == decoder->reading->rows) {
        pt_crew_finish(&decoder->crew);
        if (decoder->failed)
            return malformed();
        struct chunk *made = decoder->making;
        decoder->making = decoder->reading;
        decoder->reading = made;
        decoder->row = 0;
        start_chunk(decoder, made->rows);
    }
    const struct chunk *chunk = decoder->reading;
    size_t row = decoder->row++;
    const uint64_t *heads = chunk->heads.at + row * PT_HEAD_COLUMNS;
    if (heads[PT_COLUMN_PHASE] > decoder->phases)
        return malformed();
    *snapshot = (struct pt_snapshot){heads[PT_COLUMN_TIME], heads[PT_COLUMN_FLAGS] & PT_SNAPSHOT_MASK,
                                     (uint32_t)heads[PT_COLUMN_PHASE], decoder->series,
                                     chunk->readings.at + row * decoder->series, chunk->states.at + row * decoder->series};
    return NULL;
}
