#include "format/codec/columns.h"

/* A chunk's deltas should stay in the cache until they have been used. */
enum {
    CHUNK_READINGS = 1 << 17,
    CHUNK_ROWS = 256
};

void pt_columns_deinit(struct pt_columns *columns)
{
    pt_bundles_deinit(&columns->bundles);
    pt_vec_deinit(&columns->list);
    pt_vec_deinit(&columns->jobs);
    pt_vec_deinit(&columns->memory);
    pt_vec_deinit(&columns->zeros);
}

/* Gives NULL once `memory` runs out, but goes on counting what a second pass will need. */
static void *take(struct pt_columns *columns, size_t bytes, size_t zeroed)
{
    size_t at = columns->used;
    columns->used += (bytes + 7) / 8;
    return columns->used <= columns->memory.cap ? memset(columns->memory.at + at, 0, zeroed) : NULL;
}

static void allocate_column(struct pt_columns *columns, struct pt_column *column)
{
    const struct pt_plan *plan = &column->plan;
    size_t lanes = column->lanes;
    const struct pt_column *original =
        pt_plan_is_copy(plan) ? column - plan->terms[0].distance : NULL;
    if (original && original->lanes == lanes) {
        column->x = original->x;
        return;
    }
    if (pt_plan_is_zero(plan)) {
        column->x = columns->zeros.at + PT_MOST_LANES;
        return;
    }
    uint64_t *x = take(columns, (columns->chunk_rows + 1) * lanes * sizeof *x, lanes * sizeof *x);
    column->x = x ? x + lanes : NULL;
    for (size_t i = 0; x && pt_plan_is_constant(plan) && i < columns->chunk_rows * lanes; i++)
        column->x[i] = plan->constant;
    if (pt_plan_is_constant(plan))
        return;
    column->errors = take(columns, lanes * sizeof *column->errors, lanes * sizeof *column->errors);
    column->means = take(columns, lanes * sizeof *column->means, 0);
    column->recent = take(columns, lanes, lanes);
    column->adaptive =
        plan->coder == PT_CODER_ADAPTIVE ? take(columns, sizeof *column->adaptive, 0) : NULL;
    if (column->adaptive)
        pt_adaptive_start(column->adaptive, &column->classes);
}

static struct pt_error *read_plan(struct pt_columns *columns, struct pt_cursor *in, size_t number)
{
    struct pt_column *column = &columns->list.at[number];
    const struct pt_bundle *bundle = pt_column_bundle(&columns->bundles, number);
    column->lanes = bundle ? bundle->lanes : 1;
    PT_TRY(pt_plan_get(in, &column->plan));
    for (size_t k = 0; k < column->plan.term_count; k++) {
        uint32_t distance = column->plan.terms[k].distance;
        if (distance > number ||
            (distance != number && (column - distance)->lanes != column->lanes))
            return pt_columns_malformed();
    }
    return NULL;
}

static void read_bases(struct pt_columns *columns, struct pt_cursor *in, struct pt_column *column)
{
    const struct pt_column *original =
        pt_plan_is_copy(&column->plan) ? column - column->plan.terms[0].distance : NULL;
    column->bases = take(columns, column->lanes * sizeof *column->bases, 0);
    for (size_t lane = 0; lane < column->lanes; lane++) {
        uint64_t difference = pt_unzigzag(pt_cursor_varint(in));
        if (column->bases)
            column->bases[lane] = difference + (original ? original->bases[lane % original->lanes]
                                                : lane   ? column->bases[lane - 1]
                                                         : 0);
    }
}

static void mark_needs(struct pt_columns *columns, const struct pt_schema *schema,
                       const struct pt_read_options *options)
{
    for (size_t i = columns->list.len; i--;) {
        struct pt_column *column = &columns->list.at[i];
        const struct pt_bundle *bundle = pt_column_bundle(&columns->bundles, i);
        column->wanted = !bundle || !options->wants;
        for (size_t lane = 0; !column->wanted && lane < column->lanes; lane++)
            column->wanted = options->wants(options->context, schema,
                                            columns->bundles.series.at[bundle->first + lane]);
        column->needed |= column->wanted;
        for (size_t k = 0; column->needed && k < column->plan.term_count; k++)
            (column - column->plan.terms[k].distance)->needed = true;
    }
}

static struct pt_error *read_columns(struct pt_columns *columns, struct pt_cursor in,
                                     const struct pt_schema *schema,
                                     const struct pt_read_options *options)
{
    columns->used = columns->list.len = 0;
    PT_TRY(pt_vec_resize(&columns->list, pt_column_count(&columns->bundles)));
    for (size_t i = 0; i < columns->list.len; i++) {
        PT_TRY(read_plan(columns, &in, i));
        read_bases(columns, &in, &columns->list.at[i]);
    }
    mark_needs(columns, schema, options);
    PT_EACH (column, &columns->list) {
        const struct pt_plan *plan = &column->plan;
        column->classes =
            (struct pt_bit_reader){pt_cursor_bytes(&in, plan->class_bytes), plan->class_bytes, 0};
        column->raw =
            (struct pt_bit_reader){pt_cursor_bytes(&in, plan->raw_bytes), plan->raw_bytes, 0};
        if (in.failed)
            return pt_columns_malformed();
        if (column->needed)
            allocate_column(columns, column);
    }
    columns->rest = in;
    return NULL;
}

/* A job is one or more whole tiers. */
static struct pt_error *split_jobs(struct pt_columns *columns)
{
    size_t reach = SIZE_MAX;
    columns->jobs.len = 0;
    PT_TRY(pt_vec_push(&columns->jobs, columns->list.len));
    for (size_t i = columns->list.len; i-- > PT_HEAD_COLUMNS;) {
        const struct pt_plan *plan = &columns->list.at[i].plan;
        for (size_t k = 0; k < plan->term_count; k++)
            if (i - plan->terms[k].distance >= PT_HEAD_COLUMNS)
                reach = PT_MIN(reach, i - plan->terms[k].distance);
        const struct pt_bundle *bundle = pt_column_bundle(&columns->bundles, i);
        bool starts_tier =
            i == PT_HEAD_COLUMNS || (!pt_column_field(i) && bundle[-1].tier != bundle->tier);
        if (starts_tier && reach >= i)
            PT_TRY(pt_vec_push(&columns->jobs, i));
    }
    for (size_t *a = columns->jobs.at, *b = a + columns->jobs.len - 1, swap; a < b; a++, b--) {
        swap = *a;
        *a = *b;
        *b = swap;
    }
    return NULL;
}

struct pt_error *pt_columns_read(struct pt_columns *columns, uint32_t rows, struct pt_cursor in,
                                 const struct pt_schema *schema,
                                 const struct pt_read_options *options)
{
    uint64_t series = pt_cursor_varint(&in), width = pt_cursor_varint(&in);
    if (series > schema->series.len || series > in.left / PT_FIELDS || !width ||
        width > PT_MOST_LANES)
        return pt_columns_malformed();
    columns->series = series;
    columns->chunk_rows =
        PT_MAX(1, PT_MIN(PT_MIN(rows, CHUNK_ROWS), CHUNK_READINGS / (series + 1)));
    PT_TRY(pt_bundles_make(&columns->bundles, schema, series, (uint32_t)width));
    size_t zeros = PT_MOST_LANES + columns->chunk_rows * width;
    PT_TRY(pt_vec_resize(&columns->zeros, PT_MAX(zeros, columns->zeros.len)));
    PT_TRY(read_columns(columns, in, schema, options));
    if (columns->used > columns->memory.cap) {
        PT_TRY(pt_vec_reserve(&columns->memory, columns->used));
        PT_TRY(read_columns(columns, in, schema, options));
    }
    return split_jobs(columns);
}
