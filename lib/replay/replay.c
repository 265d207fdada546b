#include "lib/replay/replay.h"

#include "lib/base/parse.h"
#include "lib/model/facts.h"
#include "lib/replay/incidents.h"
#include "lib/replay/runs.h"
#include "lib/replay/seen.h"
#include "lib/replay/timeline.h"
#include "lib/replay/window_sums.h"

#include <math.h>
#include <string.h>

struct replay {
    struct pt_sink sink;
    const struct pt_query *query;
    struct pt_log log;
    struct pt_frame_sink out;

    const struct pt_schema *schema; /* the open segment's, or else `kept` */
    struct pt_schema kept;
    uint64_t revision;
    bool stale_layout; /* it still has the scopes of earlier segments */
    bool counted, has_samples, warned_backwards, warned_printed;
    struct run {
        bool unfinished;
        bool headless; /* its first segment was not given */
        bool has_cpu;  /* one of the query's */
        bool has_gap;
    } run;
    struct pt_seen_runs seen;

    struct pt_timeline timeline;
    struct pt_catalog catalog;
    struct pt_layout layout;
    struct pt_deltas deltas;
    struct pt_incident_index incidents;
    struct pt_finisher finisher;
    struct pt_runs *runs; /* NULL if each run's frames go straight out */

    /* Totals by phase have a window for each of `phases`; all else uses only the first. */
    PT_VEC(struct pt_window_sums) windows;
    struct pt_keys phases;
    uint32_t current, phase; /* where `deltas` will go, and the segment's number for its phase */
    uint64_t window;
    bool pending; /* `deltas` has intervals */
};

static struct pt_error *grow(struct replay *replay, const struct pt_schema *schema)
{
    if (replay->revision == schema->revision + 1)
        return NULL;
    replay->revision = schema->revision + 1;
    PT_TRY(pt_catalog_grow(&replay->catalog, schema));
    PT_TRY(pt_deltas_grow(&replay->deltas, schema));
    return pt_layout_grow(&replay->layout, replay->query, &replay->catalog, schema);
}

/* Looks for an incident in the window's time from `start_ns` on, unless it has one. */
static struct pt_error *find_incident(struct replay *replay, struct pt_window_sums *window,
                                      uint64_t start_ns)
{
    if (window->incident || (!window->open && replay->query->from_ns))
        return NULL;
    return pt_incident_index_find(&replay->incidents, replay->schema, start_ns, window->end_ns,
                                  &window->incident);
}

static struct pt_error *fold(struct replay *replay)
{
    if (!replay->pending)
        return NULL;
    replay->pending = false;
    struct pt_window_sums *window = &replay->windows.at[replay->current];
    PT_TRY(pt_window_sums_add(window, &replay->deltas, &replay->layout, replay->schema,
                              replay->query->no_scale));
    pt_deltas_clear(&replay->deltas);
    /* A phase's own stretches come before the other phases' that lie between them. */
    return replay->query->per_phase ? find_incident(replay, window, window->stretch_ns) : NULL;
}

static struct pt_frame frame_of(const struct replay *replay, const struct pt_window_sums *window)
{
    const struct pt_query *query = replay->query;
    const struct pt_schema *schema = replay->schema;
    struct pt_frame frame = {
        .run = replay->timeline.run,
        .runs = 1,
        .phase = window->phase,
        .has_time = window->open && !(schema->flags & PT_SCHEMA_NO_TIME),
        .whole_run = !pt_query_over_time(query) && !query->per_phase && !query->from_ns &&
                     !query->until_ns && !replay->run.headless && !pt_fact(schema, PT_FACT_CUT),
        .unfinished = replay->run.unfinished,
        .incident = window->incident,
        .start_ns = window->start_ns,
        .end_ns = window->end_ns,
        .duration_ns = window->duration_ns,
        .duration_stddev_ns = -1,
        .schema = schema,
    };
    uint64_t ppm;
    if (schema->flags & PT_SCHEMA_MEAN) {
        frame.run = query->per_run || replay->runs ? frame.run : 0;
        if (schema->mean_runs && pt_fact_number(schema, PT_FACT_ELAPSED_SPREAD, &ppm))
            frame.duration_stddev_ns =
                (double)frame.duration_ns * (double)ppm / 1e6 * sqrt(schema->mean_runs);
    }
    return frame;
}

static struct pt_error *send_window(struct replay *replay, struct pt_window_sums *window)
{
    struct pt_finisher *finisher = &replay->finisher;
    PT_TRY(find_incident(replay, window, window->start_ns));
    struct pt_frame frame = frame_of(replay, window);
    PT_EACH (number, &replay->layout.order) {
        const struct pt_layout_scope *scope = &replay->layout.scopes.at[*number];
        PT_TRY(pt_finisher_prepare(finisher, &frame));
        if (!pt_window_sums_cells(window, &replay->layout, scope, &replay->catalog, replay->schema,
                                  finisher->event_cells.at))
            continue;
        frame.scope = scope->label;
        frame.place = scope->place;
        pt_finisher_evaluate(finisher, &frame);
        PT_TRY(replay->runs ? pt_runs_add(replay->runs, &frame, &replay->log)
                            : pt_finisher_send(finisher, &frame, &replay->out));
    }
    window->open = false;
    window->incident = 0;
    window->slots.len = 0;
    return NULL;
}

static struct pt_error *close_window(struct replay *replay)
{
    PT_TRY(fold(replay));
    PT_TRY(send_window(replay, &replay->windows.at[0]));
    if (!replay->stale_layout)
        return NULL;
    /* Threads of earlier segments are dropped, or memory would grow with the length. */
    replay->stale_layout = false;
    pt_layout_deinit(&replay->layout);
    return pt_layout_grow(&replay->layout, replay->query, &replay->catalog, replay->schema);
}

static void drop_windows(struct replay *replay)
{
    PT_EACH (window, &replay->windows) {
        pt_vec_deinit(&window->slots);
        pt_vec_deinit(&window->subtotals);
    }
    replay->windows.len = 0;
    pt_keys_deinit(&replay->phases);
}

static struct pt_error *end_run(struct replay *replay)
{
    const struct pt_query *query = replay->query;
    if (replay->windows.len && !replay->run.has_cpu)
        PT_TRY(pt_layout_check(&replay->layout, query, replay->schema));
    PT_EACH (window, &replay->windows) {
        /* A gap hides its marks, so any named phase may have had a part of it. */
        if (replay->run.has_gap && !pt_query_over_time(query) && window->phase && *window->phase)
            pt_window_sums_add_gap(window);
        /* A run without snapshots still has totals, which say that nothing was counted. */
        bool blank =
            window == replay->windows.at && !pt_query_over_time(query) && !query->per_phase;
        if (window->open || blank)
            PT_TRY(send_window(replay, window));
    }
    drop_windows(replay);
    pt_layout_deinit(&replay->layout);
    return NULL;
}

static struct pt_error *begin(struct replay *replay, const struct pt_schema *schema)
{
    struct pt_timeline timeline = replay->timeline;
    bool new_run;
    PT_TRY(pt_timeline_begin(&timeline, schema, &new_run));
    PT_TRY(pt_seen_runs_add(&replay->seen, &replay->timeline, &timeline,
                            replay->runs ? &replay->log : NULL));
    if (new_run) {
        PT_TRY(end_run(replay));
        replay->run = (struct run){.headless = schema->part > 0};
        PT_TRY(pt_vec_resize(&replay->windows, 1));
        replay->current = 0;
    }
    const struct pt_query *query = replay->query;
    if (schema->flags & PT_SCHEMA_NO_TIME &&
        (query->window_ns || query->from_ns || query->until_ns))
        return pt_fail(PT_ERROR_USAGE, "the input has no times to choose by (perf stat needs -I)");
    pt_incident_index_begin(&replay->incidents, new_run ? NULL : &replay->kept);
    replay->timeline = timeline;
    replay->schema = schema;
    replay->revision = 0;
    replay->stale_layout = !new_run;
    replay->run.unfinished = false;
    pt_deltas_deinit(&replay->deltas);
    pt_catalog_begin(&replay->catalog, new_run);
    pt_layout_begin(&replay->layout);
    return grow(replay, schema);
}

static void warn_incidents(const struct replay *replay)
{
    uint64_t lost = 0, offline = 0;
    PT_EACH (incident, &replay->schema->incidents) {
        lost += incident->kind == PT_INCIDENT_LOST_THREADS ? PT_MAX(incident->count, 1) : 0;
        if (incident->kind == PT_INCIDENT_OFFLINE && offline++ < 8)
            pt_warn(&replay->log, "CPU%d was offline from %.3f s to %.3f s", incident->cpu,
                    (double)incident->start_ns / PT_SECOND, (double)incident->end_ns / PT_SECOND);
    }
    if (lost)
        pt_warn(&replay->log, "the kernel dropped %llu records about threads",
                (unsigned long long)lost);
}

/* A CPU that was asked for may come online later, so that check waits for the end of the run. */
static struct pt_error *check_layout(struct replay *replay)
{
    replay->run.has_cpu |= replay->layout.has_cpu;
    if (!replay->layout.has_cpu && replay->schema->flags & PT_SCHEMA_CPU_WIDE)
        return NULL;
    return pt_layout_check(&replay->layout, replay->query, replay->schema);
}

static struct pt_error *end(struct replay *replay)
{
    const struct pt_schema *schema = replay->schema;
    PT_TRY(check_layout(replay));
    PT_TRY(fold(replay));
    /* A window can outlast the segment, whose incidents are about to go. */
    for (size_t i = 0; schema->incidents.len && i < replay->windows.len; i++)
        if (replay->windows.at[i].open)
            PT_TRY(find_incident(replay, &replay->windows.at[i], replay->windows.at[i].start_ns));
    PT_EACH (incident, &schema->incidents)
        replay->run.unfinished |= incident->kind == PT_INCIDENT_UNFINISHED;
    PT_EACH (event, &schema->events) {
        if (replay->query->no_scale && event->flags & PT_EVENT_PRINTED && !replay->warned_printed) {
            pt_warn(&replay->log,
                    "perf had scaled these values already; --no-scale cannot undo it");
            replay->warned_printed = true;
        }
    }
    warn_incidents(replay);
    replay->has_samples |= schema->flags & PT_SCHEMA_HAS_SAMPLES;
    /* Facts that came at the end may matter to metrics. */
    replay->finisher.bound = 0;
    replay->incidents.revision = 0;
    replay->schema = &replay->kept;
    return pt_schema_copy(&replay->kept, schema);
}

/* Points `current` at the one that takes the interval, and sends or folds what is over. */
static struct pt_error *choose_window(struct replay *replay, const struct pt_step *step,
                                      uint32_t phase)
{
    const struct pt_query *query = replay->query;
    bool over_time = pt_query_over_time(query);
    bool named = query->per_phase || (over_time && !query->window_ns);
    if (replay->pending && step->window == replay->window && (!named || phase == replay->phase))
        return NULL;
    PT_TRY(fold(replay));
    const char *name = !named ? NULL : phase ? replay->schema->phases.at[phase - 1] : "";
    const struct pt_window_sums *first = &replay->windows.at[0];
    if (over_time && first->open &&
        (step->window != replay->window || (name && strcmp(name, first->phase) != 0)))
        PT_TRY(close_window(replay));
    uint32_t number = 0;
    if (over_time && replay->phases.list.len > PT_MOST_PHASES)
        pt_keys_deinit(&replay->phases);
    if (name)
        PT_TRY(pt_keys_intern(&replay->phases, &name, &number));
    replay->current = over_time ? 0 : number;
    if (replay->current >= replay->windows.len)
        PT_TRY(pt_vec_resize(&replay->windows, replay->current + 1));
    replay->windows.at[replay->current].phase = name;
    replay->window = step->window;
    replay->phase = phase;
    return NULL;
}

static void warn_backwards(struct replay *replay, uint64_t time_ns)
{
    const struct pt_schema *schema = replay->schema;
    uint32_t series = replay->deltas.backwards - 1;
    replay->deltas.backwards = 0;
    if (replay->warned_backwards || replay->layout.slot_of_series.at[series] == PT_NONE)
        return;
    replay->warned_backwards = true;
    pt_warn(&replay->log,
            "%s went backwards at %.6f s; every such interval is left out as not counted",
            schema->events.at[schema->series.at[series].event].name, (double)time_ns / PT_SECOND);
}

static struct pt_error *add_snapshot(struct replay *replay, const struct pt_record *record)
{
    const struct pt_snapshot *snapshot = &record->snapshot;
    const struct pt_query *query = replay->query;
    PT_TRY(check_layout(replay));
    struct pt_step step = pt_timeline_step(&replay->timeline, query, snapshot);
    PT_TRY(pt_timeline_check(&replay->timeline));
    if (step.kind == PT_STEP_SKIP) {
        PT_TRY(fold(replay));
        pt_deltas_skip(&replay->deltas, snapshot, false);
        return NULL;
    }
    uint32_t before = replay->current;
    PT_TRY(choose_window(replay, &step, snapshot->phase));
    struct pt_window_sums *window = &replay->windows.at[replay->current];
    if (!window->open) {
        window->start_ns = step.start_ns;
        window->duration_ns = 0;
    }
    if (!replay->pending) {
        window->joins = window->open && window->end_ns == step.start_ns;
        window->stretch_ns = step.start_ns;
    }
    window->open = replay->counted = true;
    replay->pending = !record->subtotals;
    window->end_ns = step.end_ns;
    if (record->subtotals)
        PT_TRY(pt_window_sums_add_subtotals(window, record->subtotals, replay->layout.slots.len));
    else if (step.kind == PT_STEP_GAP)
        pt_deltas_skip(&replay->deltas, snapshot, true);
    else
        pt_deltas_add(&replay->deltas, snapshot);
    if (step.kind == PT_STEP_GAP) {
        pt_window_sums_add_gap(window);
        pt_window_sums_add_gap(&replay->windows.at[before]);
        replay->run.has_gap = true;
    }
    if (step.kind == PT_STEP_COUNT && !(snapshot->flags & PT_SNAPSHOT_PAUSED))
        window->duration_ns += step.end_ns - step.start_ns;
    if (replay->deltas.backwards)
        warn_backwards(replay, step.end_ns);
    /* No later interval can have its midpoint in a window that this one reaches the end of. */
    bool over = query->window_ns ? step.end_ns / query->window_ns > step.window : query->intervals;
    return over ? close_window(replay) : NULL;
}

static struct pt_error *finish(struct replay *replay)
{
    const struct pt_query *query = replay->query;
    if (replay->has_samples && !replay->catalog.names.list.len)
        return pt_fail(PT_ERROR_USAGE,
                       "the input holds memory samples, not counts: see perftape c2c");
    PT_TRY(pt_catalog_check(&replay->catalog));
    if (!replay->counted && (query->from_ns || query->until_ns))
        pt_warn(&replay->log, "no interval has its midpoint in that time range");
    PT_TRY(end_run(replay));
    return replay->runs ? pt_runs_send(replay->runs, &replay->kept, &replay->finisher, &replay->out)
                        : NULL;
}

static struct pt_error *put(struct pt_sink *sink, const struct pt_record *record)
{
    struct replay *replay = (struct replay *)sink;
    if (record->kind == PT_RECORD_NONE)
        return finish(replay);
    if (record->kind == PT_RECORD_BEGIN)
        return begin(replay, record->schema);
    if (record->kind == PT_RECORD_SAMPLES)
        return NULL;
    PT_TRY(grow(replay, record->schema));
    return record->kind == PT_RECORD_END ? end(replay) : add_snapshot(replay, record);
}

static void destroy(struct pt_sink *sink)
{
    struct replay *replay = (struct replay *)sink;
    drop_windows(replay);
    pt_vec_deinit(&replay->windows);
    pt_seen_runs_deinit(&replay->seen);
    pt_runs_destroy(replay->runs);
    pt_finisher_deinit(&replay->finisher);
    pt_incident_index_deinit(&replay->incidents);
    pt_deltas_deinit(&replay->deltas);
    pt_layout_deinit(&replay->layout);
    pt_catalog_deinit(&replay->catalog);
    pt_schema_deinit(&replay->kept);
    free(replay);
}

struct pt_error *pt_replay_create(const struct pt_query *query, const struct pt_log *log,
                                  struct pt_frame_sink out, struct pt_sink **sink)
{
    struct replay *replay = malloc(sizeof *replay);
    if (!replay)
        return pt_fail_memory();
    *replay = (struct replay){.sink = {put, destroy}, .query = query, .out = out};
    if (log)
        replay->log = *log;
    replay->finisher.catalog = &replay->catalog;
    struct pt_error *error = pt_catalog_init(&replay->catalog, query);
    if (!error)
        error = pt_metrics_create(&query->metrics, &replay->log, &replay->finisher.metrics);
    if (!error && !query->per_run && !pt_query_over_time(query))
        error = pt_runs_create(&replay->runs);
    if (error)
        destroy(&replay->sink);
    else
        *sink = &replay->sink;
    return error;
}

static bool wants(void *context, const struct pt_schema *schema, uint32_t series)
{
    (void)schema;
    const struct pt_layout *layout = &((struct replay *)context)->layout;
    return series >= layout->slot_of_series.len || layout->slot_of_series.at[series] != PT_NONE;
}

static bool groups(void *context, struct pt_grouping *grouping)
{
    const struct replay *replay = context;
    const struct pt_layout *layout = &replay->layout;
    size_t size = layout->slot_of_series.len * sizeof *layout->slot_of_series.at;
    *grouping = (struct pt_grouping){layout->slot_of_series.at, layout->slots.len};
    return size && !replay->stale_layout && replay->revision == replay->schema->revision + 1 &&
           !memcmp(layout->slot_of_series.at, layout->plain_slot_of_series.at, size);
}

void pt_replay_hint(struct pt_sink *sink, bool alone, struct pt_read_options *options)
{
    const struct pt_query *query = ((struct replay *)sink)->query;
    options->skip_samples = true;
    options->from_ns = query->from_ns;
    options->until_ns = query->until_ns;
    options->wants = query->events.len || query->cpus.len ? wants : NULL;
    options->groups = alone && query->intervals && !query->window_ns ? groups : NULL;
    options->context = sink;
}
