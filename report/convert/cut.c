#include "report/convert/cut.h"

#include "lib/base/parse.h"
#include "lib/replay/deltas.h"
#include "lib/replay/timeline.h"
#include "report/convert/context_cut.h"
#include "report/convert/run_id.h"
#include "report/convert/subset.h"

struct cut {
    struct pt_sink sink;
    struct pt_sink *next;
    const struct pt_query *query;
    struct pt_timeline timeline;
    struct run_id run_id;
    struct subset subset;
    struct pt_deltas deltas;
    struct context_cut context;

    /* The intervals in `deltas`, which will be put as one. */
    struct piece {
        bool open;
        uint64_t window, end_ns;
        uint32_t flags, phase;
    } piece;
    bool copying; /* the segment is passed on as it is */
    bool begun;   /* the output has the segment's beginning, which waits for its id */
    bool based;   /* the output has the snapshot that the next piece starts from */
    bool kept;    /* an interval or a sample was in the time range */

    /* The output's own running totals, from zero. */
    PT_VEC(struct pt_reading) readings;
    PT_VEC(uint8_t) states;
    PT_VEC(struct pt_sample) samples;
};

static struct pt_error *send(struct cut *cut, struct pt_record record)
{
    struct pt_schema *schema = &cut->subset.schema;
    schema->run_id = cut->run_id.id;
    schema->part = cut->run_id.part;
    if (!cut->begun)
        PT_TRY(cut->next->put(cut->next,
                              &(struct pt_record){.kind = PT_RECORD_BEGIN, .schema = schema}));
    cut->begun = true;
    record.schema = schema;
    return cut->next->put(cut->next, &record);
}

static struct pt_error *send_snapshot(struct cut *cut, uint64_t time_ns, uint32_t flags,
                                      uint32_t phase)
{
    return send(
        cut, (struct pt_record){.kind = PT_RECORD_SNAPSHOT,
                                .snapshot = {time_ns, flags, phase, cut->states.len,
                                             cut->readings.at, cut->states.at,
                                             cut->context.readings.len, cut->context.readings.at}});
}

/* A base or a gap: no counts, but the states that the next interval starts from. */
static struct pt_error *send_mark(struct cut *cut, uint64_t time_ns, uint32_t flags, uint32_t phase)
{
    for (size_t i = 0; i < cut->states.len; i++)
        cut->states.at[i] = cut->deltas.states.at[cut->subset.series.at[i]];
    return send_snapshot(cut, time_ns, flags, phase);
}

static void advance(struct pt_reading *reading, struct pt_reading delta, uint32_t loads,
                    uint32_t event_flags)
{
    /* A printed percentage stands for one interval, so merged ones get their mean. */
    if (event_flags & PT_EVENT_PRINTED && delta.enabled)
        delta.enabled = PT_MAX((delta.enabled + loads / 2) / loads, 1);
    reading->value = (event_flags & PT_EVENT_GAUGE ? 0 : reading->value) + delta.value;
    reading->enabled += delta.enabled;
    reading->running += delta.running;
}

/* Processes end all the time, so their memory is kept only where it is read as a piece ends. */
static bool is_memory_of_process(const struct cut *cut, size_t series)
{
    const struct pt_schema *schema = &cut->subset.schema;
    uint32_t flags = schema->events.at[schema->series.at[series].event].flags;
    return flags & PT_EVENT_OF_PROCESS && flags & PT_EVENT_GAUGE;
}

static struct pt_error *close_piece(struct cut *cut)
{
    if (!cut->piece.open)
        return NULL;
    cut->piece.open = false;
    struct pt_deltas *deltas = &cut->deltas;
    const struct pt_schema *schema = &cut->subset.schema;
    for (size_t i = 0; i < cut->states.len; i++) {
        uint32_t from = cut->subset.series.at[i], loads = deltas->loads.at[from];
        cut->states.at[i] = (loads ? PT_LOADED : 0) | (deltas->states.at[from] & PT_BEHIND) |
                            (deltas->marks.at[from] & (PT_INCOMPLETE | PT_SHIFTED));
        if (is_memory_of_process(cut, i))
            cut->states.at[i] = deltas->states.at[from];
        if (loads)
            advance(&cut->readings.at[i], deltas->sums.at[from], loads,
                    schema->events.at[schema->series.at[i].event].flags);
    }
    pt_deltas_clear(deltas);
    context_cut_merge(&cut->context, &cut->subset);
    return send_snapshot(cut, cut->piece.end_ns, cut->piece.flags, cut->piece.phase);
}

/* Merged with later intervals, a level that has ended would seem to last as long as they do. */
static bool ends_level(const struct cut *cut, const struct pt_snapshot *snapshot)
{
    for (size_t i = 0; cut->piece.open && i < cut->subset.series.len; i++)
        if (pt_deltas_level_ends(&cut->deltas, snapshot, cut->subset.series.at[i]) &&
            !is_memory_of_process(cut, i))
            return true;
    return false;
}

static struct pt_error *add_snapshot(struct cut *cut, const struct pt_snapshot *snapshot)
{
    struct pt_step step = pt_timeline_step(&cut->timeline, cut->query, snapshot);
    PT_TRY(pt_timeline_check(&cut->timeline));
    PT_TRY(run_id_learn(&cut->run_id, &cut->subset.schema, snapshot));
    struct piece piece = {true, pt_step_window(&step, cut->query->window_ns), step.end_ns,
                          snapshot->flags & PT_SNAPSHOT_PAUSED, snapshot->phase};
    if (step.kind != PT_STEP_COUNT || piece.window != cut->piece.window ||
        piece.flags != cut->piece.flags || piece.phase != cut->piece.phase ||
        ends_level(cut, snapshot))
        PT_TRY(close_piece(cut));
    if (step.kind != PT_STEP_SKIP && !cut->based)
        PT_TRY(send_mark(cut, step.start_ns, PT_SNAPSHOT_BASE, 0));
    cut->based = step.kind != PT_STEP_SKIP;
    cut->kept |= cut->based;
    if (step.kind == PT_STEP_COUNT) {
        pt_deltas_add(&cut->deltas, snapshot, 1);
        context_cut_add(&cut->context, &cut->subset, snapshot, step.end_ns - step.start_ns);
        cut->piece = piece;
        return cut->query->window_ns ? NULL : close_piece(cut);
    }
    pt_deltas_skip(&cut->deltas, snapshot, false);
    context_cut_skip(&cut->context, &cut->subset, snapshot);
    return step.kind == PT_STEP_GAP ? send_mark(cut, step.end_ns, PT_SNAPSHOT_GAP, snapshot->phase)
                                    : NULL;
}

static struct pt_error *add_samples(struct cut *cut, const struct pt_record *record)
{
    const struct pt_query *query = cut->query;
    const struct pt_range range = pt_timeline_range(&cut->timeline, query);
    PT_TRY(pt_timeline_check(&cut->timeline));
    cut->samples.len = 0;
    for (size_t i = 0; i < record->sample_count; i++) {
        const struct pt_sample *sample = &record->samples[i];
        if (pt_range_has(range, sample->time_ns) &&
            (!query->cpus.len || pt_list_has(&query->cpus, sample->cpu)))
            PT_TRY(pt_vec_push(&cut->samples, *sample));
    }
    if (!cut->samples.len)
        return NULL;
    cut->kept = true;
    return send(cut, (struct pt_record){.kind = PT_RECORD_SAMPLES,
                                        .samples = cut->samples.at,
                                        .sample_count = cut->samples.len});
}

static struct pt_error *grow(struct cut *cut, const struct pt_schema *schema)
{
    PT_TRY(subset_grow(&cut->subset, schema, cut->timeline.run));
    PT_TRY(pt_deltas_grow(&cut->deltas, schema));
    PT_TRY(context_cut_grow(&cut->context, &cut->subset));
    PT_TRY(pt_vec_resize(&cut->readings, cut->subset.series.len));
    return pt_vec_resize(&cut->states, cut->subset.series.len);
}

static struct pt_error *begin(struct cut *cut, const struct pt_record *record)
{
    const struct pt_query *query = cut->query;
    const struct pt_schema *schema = record->schema;
    bool new_run, by_time = query->from_ns || query->until_ns;
    PT_TRY(pt_timeline_begin(&cut->timeline, query, schema, &new_run));
    PT_TRY(run_id_begin(&cut->run_id, &cut->timeline, schema, new_run, by_time));
    cut->copying = !by_time && !query->window_ns && !query->events.len && !query->cpus.len &&
                   cut->run_id.part == schema->part;
    if (cut->copying)
        return cut->next->put(cut->next, record);
    subset_begin(&cut->subset, new_run);
    pt_deltas_deinit(&cut->deltas);
    context_cut_deinit(&cut->context);
    cut->readings.len = cut->states.len = 0;
    cut->based = cut->begun = false;
    return grow(cut, schema);
}

static struct pt_error *finish(struct cut *cut)
{
    PT_TRY(pt_catalog_check(&cut->subset.catalog));
    /* The output may be about to replace its input. */
    if (!cut->kept && (cut->query->from_ns || cut->query->until_ns))
        return pt_fail(PT_ERROR_USAGE, "nothing was recorded in that time range");
    return cut->next->put(cut->next, &(struct pt_record){.kind = PT_RECORD_NONE});
}

static struct pt_error *put(struct pt_sink *sink, const struct pt_record *record)
{
    struct cut *cut = (struct cut *)sink;
    const struct pt_query *query = cut->query;
    if (record->kind == PT_RECORD_NONE)
        return finish(cut);
    if (record->kind == PT_RECORD_BEGIN)
        return begin(cut, record);
    if (cut->copying && record->kind == PT_RECORD_SNAPSHOT)
        pt_timeline_step(&cut->timeline, query, &record->snapshot);
    if (cut->copying)
        return cut->next->put(cut->next, record);
    PT_TRY(grow(cut, record->schema));
    if (record->kind == PT_RECORD_SAMPLES)
        return add_samples(cut, record);
    PT_TRY(pt_layout_check(&cut->subset.layout, query, record->schema));
    if (record->kind == PT_RECORD_SNAPSHOT)
        return add_snapshot(cut, &record->snapshot);
    PT_TRY(close_piece(cut));
    /* Runs and files of other hours are no part of a cut by the clock. */
    if (!cut->begun && query->when.dated)
        return NULL;
    return send(cut, (struct pt_record){.kind = PT_RECORD_END});
}

static void destroy(struct pt_sink *sink)
{
    struct cut *cut = (struct cut *)sink;
    run_id_deinit(&cut->run_id);
    subset_deinit(&cut->subset);
    pt_deltas_deinit(&cut->deltas);
    context_cut_deinit(&cut->context);
    pt_vec_deinit(&cut->readings);
    pt_vec_deinit(&cut->states);
    pt_vec_deinit(&cut->samples);
    free(cut);
}

struct pt_error *cut_create(const struct pt_query *query, struct pt_sink *next,
                            struct pt_sink **sink)
{
    struct cut *cut = malloc(sizeof *cut);
    if (!cut)
        return pt_fail_memory();
    *cut = (struct cut){.sink = {put, destroy}, .next = next, .query = query};
    struct pt_error *error = subset_init(&cut->subset, query);
    if (error)
        destroy(&cut->sink);
    else
        *sink = &cut->sink;
    return error;
}
