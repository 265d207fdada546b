/*
 * Encodes a payload of snapshots, one column at a time. A column whose deltas are constant, or
 * equal to an earlier column's, needs only its plan. Any other is given a predictor (fit.h), and
 * its residuals are coded (pack.h). Searching for predictors is slow, so most blocks keep the terms
 * that an earlier block found, and only fit their weights again.
 */
#include "format/codec/codec.h"
#include "format/codec/fit.h"
#include "format/codec/pack.h"

enum {
    MOST_SEPARATE = 8, /* with more series of an event than this, they share columns */
    LANES = 32,
    SEARCH_EVERY = 16, /* blocks; between them, the terms that were found are only weighed anew */
    LARGE_READINGS = 1 << 17,
};

#define SMALL_SAVING 0.005

struct column {
    struct pt_plan plan;
    uint64_t *x;     /* the deltas, after a row of zeros; NULL if they are constant or a copy */
    uint64_t digest; /* of the deltas, to find copies by */
};

struct pt_encoder {
    uint64_t blocks;
    const struct pt_rows *rows;
    size_t count; /* of rows, without row 0 */
    bool large;   /* so that decoding speed counts for more than the last few percent */
    uint32_t width;
    struct pt_bundles bundles;
    PT_VEC(struct column) columns;
    PT_VEC(uint64_t) deltas, residuals;
    struct pt_packer packer;
    struct pt_buf streams;
};

struct pt_error *pt_encoder_create(bool quick, struct pt_encoder **encoder)
{
    *encoder = calloc(1, sizeof **encoder);
    if (!*encoder)
        return pt_fail_memory();
    (*encoder)->packer.quick = quick;
    return NULL;
}

void pt_encoder_destroy(struct pt_encoder *encoder)
{
    if (!encoder)
        return;
    pt_bundles_deinit(&encoder->bundles);
    pt_vec_deinit(&encoder->columns);
    pt_vec_deinit(&encoder->deltas);
    pt_vec_deinit(&encoder->residuals);
    pt_packer_deinit(&encoder->packer);
    pt_buf_deinit(&encoder->streams);
    free(encoder);
}

static size_t lanes_of(const struct pt_encoder *encoder, size_t column)
{
    const struct pt_bundle *bundle = pt_column_bundle(&encoder->bundles, column);
    return bundle ? bundle->lanes : 1;
}

static uint32_t tier_of(const struct pt_encoder *encoder, size_t column)
{
    const struct pt_bundle *bundle = pt_column_bundle(&encoder->bundles, column);
    return bundle ? bundle->tier : 0;
}

/* Copies the column's first `count` rows, from row 0 on. */
static void gather(const struct pt_encoder *encoder, size_t column, size_t count, uint64_t *out)
{
    const struct pt_rows *rows = encoder->rows;
    const struct pt_bundle *bundle = pt_column_bundle(&encoder->bundles, column);
    for (size_t row = 0; !bundle && row < count; row++) {
        const struct pt_row_head *head = &rows->heads.at[row];
        out[row] = column == PT_COLUMN_TIME    ? head->time_ns
                   : column == PT_COLUMN_FLAGS ? head->flags
                                               : head->phase;
    }
    unsigned field = pt_column_field(column);
    for (size_t row = 0; bundle && row < count; row++) {
        const uint32_t *series = encoder->bundles.series.at + bundle->first;
        const uint8_t *states = rows->states.at + row * rows->stride;
        const char *readings =
            (const char *)(rows->readings.at + row * rows->stride) + pt_field_offset(field);
        for (size_t lane = 0; lane < bundle->lanes; lane++)
            *out++ = field == PT_FIELD_STATE
                         ? states[series[lane]]
                         : *(const uint64_t *)(readings + series[lane] * sizeof(struct pt_reading));
    }
}

/* Tiers that refer only to themselves and the time can be decoded side by side. */
static bool may_refer(const struct pt_encoder *encoder, size_t column, size_t other)
{
    return encoder->columns.at[other].x && lanes_of(encoder, other) == lanes_of(encoder, column) &&
           (encoder->width == 1 || tier_of(encoder, other) == tier_of(encoder, column));
}

static size_t nearest_reach(size_t column)
{
    return column - PT_MIN(column, 512 * PT_FIELDS);
}

static bool find_copy(struct pt_encoder *encoder, size_t column, const uint64_t *x, size_t count)
{
    struct column *columns = encoder->columns.at;
    for (size_t other = column; other-- > nearest_reach(column);) {
        if (columns[other].digest == columns[column].digest && may_refer(encoder, column, other) &&
            !memcmp(columns[other].x + lanes_of(encoder, other), x, count * sizeof *x)) {
            columns[column].plan =
                (struct pt_plan){.term_count = 1,
                                 .step = 1,
                                 .terms = {{PT_TERM_NOW, (uint32_t)(column - other), 1}}};
            return true;
        }
    }
    return false;
}

static void offer(const struct pt_encoder *encoder, size_t column, size_t other, struct pt_fit *fit)
{
    const struct column *columns = encoder->columns.at;
    if (pt_plan_is_copy(&columns[other].plan))
        other -= columns[other].plan.terms[0].distance;
    bool time = other == PT_COLUMN_TIME && columns[other].x;
    if (fit->reference_count == PT_MOST_REFERENCES || !(time || may_refer(encoder, column, other)))
        return;
    for (size_t i = 0; i < fit->reference_count; i++)
        if (fit->references[i].distance == column - other)
            return;
    size_t lanes = lanes_of(encoder, other);
    fit->references[fit->reference_count++] = (struct pt_reference){
        (uint32_t)(column - other), lanes != fit->lanes, columns[other].x + lanes};
}

/* The same column of the tier before, or 0. */
static size_t twin_of(const struct pt_encoder *encoder, size_t column)
{
    const struct pt_bundle *bundle = pt_column_bundle(&encoder->bundles, column);
    for (size_t other = column; bundle && bundle->tier && other >= PT_HEAD_COLUMNS + PT_FIELDS;) {
        other -= PT_FIELDS;
        if (pt_column_bundle(&encoder->bundles, other)->event == bundle->event)
            return other;
        if (other < nearest_reach(column))
            break;
    }
    return 0;
}

static void list_references(const struct pt_encoder *encoder, size_t column, struct pt_fit *fit)
{
    unsigned field = pt_column_field(column);
    if (column < PT_HEAD_COLUMNS || field == PT_FIELD_STATE)
        return;
    for (unsigned back = 1; back < field; back++)
        offer(encoder, column, column - back, fit);
    offer(encoder, column, PT_COLUMN_TIME, fit);
    offer(encoder, column, twin_of(encoder, column), fit);
    size_t least = PT_MAX(nearest_reach(column), PT_HEAD_COLUMNS) + PT_FIELDS;
    for (size_t other = column;
         other >= least && tier_of(encoder, other - PT_FIELDS) == tier_of(encoder, column);)
        offer(encoder, column, other -= PT_FIELDS, fit);
}

/* Counts that are often zero, or few, can code better as they are than the fit can tell. */
static void try_plain(struct pt_encoder *encoder, struct column *column, const struct pt_fit *fit,
                      size_t start)
{
    struct pt_buf *streams = &encoder->streams;
    struct pt_plan plain = {.step = 1};
    size_t fitted = streams->len - start;
    memcpy(encoder->residuals.at, fit->x, fit->rows * fit->lanes * sizeof *fit->x);
    pt_pack(&encoder->packer, &plain, encoder->residuals.at, fit->lanes, fit->rows, SMALL_SAVING,
            streams);
    size_t size = streams->len - start - fitted;
    bool better = size < fitted + 4 * (size_t)column->plan.term_count && !streams->failed;
    if (better) {
        memmove(streams->at + start, streams->at + start + fitted, size);
        column->plan = plain;
    }
    streams->len = start + (better ? size : fitted);
}

static void fit_and_pack(struct pt_encoder *encoder, size_t number, bool search)
{
    struct column *column = &encoder->columns.at[number];
    size_t lanes = lanes_of(encoder, number), twin = twin_of(encoder, number);
    struct pt_fit fit = {.x = column->x + lanes,
                         .lanes = lanes,
                         .rows = encoder->count,
                         .effort = PT_FIT_AGAIN,
                         .least_gain = encoder->large ? 0.3 : 0.02};
    list_references(encoder, number, &fit);
    if (encoder->packer.quick || fit.rows * lanes < 16) {
        fit.effort = PT_FIT_QUICK;
    } else if (search && twin && tier_of(encoder, number) > (lanes == 1)) {
        /* Other CPUs count the same events, so what explained one will do for the next. */
        column->plan = encoder->columns.at[twin].plan;
        for (struct pt_term *term = column->plan.terms; term < column->plan.terms + PT_MOST_TERMS;
             term++)
            term->distance = term->distance == twin ? (uint32_t)number : term->distance;
    } else if (search) {
        fit.effort = PT_FIT_SEARCH;
    }
    bool close = pt_fit(&fit, &column->plan, encoder->residuals.at);
    size_t start = encoder->streams.len;
    double least_saving = encoder->large ? 0.08 : SMALL_SAVING;
    pt_pack(&encoder->packer, &column->plan, encoder->residuals.at, lanes, fit.rows, least_saving,
            &encoder->streams);
    if (fit.effort != PT_FIT_QUICK && !encoder->large && close)
        try_plain(encoder, column, &fit, start);
}

static struct pt_error *encode_column(struct pt_encoder *encoder, size_t number, bool search,
                                      struct pt_buf *out)
{
    struct column *column = &encoder->columns.at[number];
    size_t lanes = lanes_of(encoder, number), count = encoder->count * lanes;
    uint64_t bases[PT_MOST_LANES], guesses[PT_MOST_LANES + 1] = {0};
    uint64_t *x = encoder->deltas.at + lanes, varies = 0;
    gather(encoder, number, encoder->count + 1, x - lanes);
    memcpy(bases, x - lanes, lanes * sizeof *x);
    for (size_t i = count; i--;)
        x[i] -= *(x + i - lanes);
    memset(x - lanes, 0, lanes * sizeof *x);
    column->digest = 0;
    for (size_t i = 0; i < count; i++) {
        varies |= x[i] ^ x[0];
        column->digest += x[i] * (2 * i + 1);
    }

    memcpy(guesses + 1, bases, lanes * sizeof *x);
    if (!varies) {
        column->plan = (struct pt_plan){.constant = x[0]};
    } else if (find_copy(encoder, number, x, count)) {
        gather(encoder, number - column->plan.terms[0].distance, 1, guesses);
    } else {
        column->x = malloc((count + lanes) * sizeof *x);
        if (!column->x)
            return pt_fail_memory();
        memcpy(column->x, x - lanes, (count + lanes) * sizeof *x);
        fit_and_pack(encoder, number, search);
    }
    pt_plan_put(out, &column->plan);
    for (size_t lane = 0; lane < lanes; lane++)
        pt_buf_varint(out, pt_zigzag(bases[lane] - guesses[lane]));
    return NULL;
}

static struct pt_error *lay_out(struct pt_encoder *encoder, const struct pt_schema *schema)
{
    size_t series = encoder->rows->series, most = 1;
    PT_TRY(pt_bundles_make(&encoder->bundles, schema, series, PT_MOST_LANES));
    for (size_t event = 0; event < schema->events.len; event++)
        most =
            PT_MAX(most, encoder->bundles.starts.at[event + 1] - encoder->bundles.starts.at[event]);
    /* Series also share columns in short blocks, where a plan for each would cost too much. */
    bool separate = most <= MOST_SEPARATE && encoder->count >= 16 && series <= 4096;
    size_t tiers = (most + LANES - 1) / LANES;
    encoder->width = separate           ? 1
                     : series > 1 << 18 ? PT_MOST_LANES
                                        : (uint32_t)((most + tiers - 1) / tiers);
    PT_TRY(pt_bundles_make(&encoder->bundles, schema, series, encoder->width));
    PT_TRY(pt_vec_reserve(&encoder->deltas, (encoder->count + 1) * encoder->width));
    PT_TRY(pt_vec_reserve(&encoder->residuals, encoder->count * encoder->width));
    if (encoder->columns.len != pt_column_count(&encoder->bundles))
        encoder->blocks = 0;
    return pt_vec_resize(&encoder->columns, pt_column_count(&encoder->bundles));
}

static void forget(struct pt_encoder *encoder, size_t from, size_t to)
{
    for (size_t i = from; i < to; i++) {
        free(encoder->columns.at[i].x);
        encoder->columns.at[i].x = NULL;
    }
}

struct pt_error *pt_encode(struct pt_encoder *encoder, const struct pt_rows *rows,
                           const struct pt_schema *schema, struct pt_buf *out)
{
    encoder->rows = rows;
    encoder->count = pt_rows_count(rows);
    encoder->large = encoder->count * rows->series >= LARGE_READINGS;
    encoder->streams.len = 0;
    PT_TRY(lay_out(encoder, schema));
    pt_buf_varint(out, rows->series);
    pt_buf_varint(out, encoder->width);
    bool search = encoder->blocks++ % SEARCH_EVERY == 0;
    struct pt_error *error = NULL;
    for (size_t i = 0, tier_start = PT_HEAD_COLUMNS; i < encoder->columns.len && !error; i++) {
        if (encoder->width > 1 && i > tier_start &&
            tier_of(encoder, i) != tier_of(encoder, tier_start)) {
            forget(encoder, tier_start, i);
            tier_start = i;
        }
        error = encode_column(encoder, i, search, out);
    }
    forget(encoder, 0, encoder->columns.len);
    pt_buf_add(out, encoder->streams.at, encoder->streams.len);
    out->failed |= encoder->streams.failed;
    return error ? error : pt_buf_check(out);
}
