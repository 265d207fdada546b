#include "report/html/history.h"

#include "lib/model/event_name.h"
#include "lib/replay/catalog.h"
#include "lib/replay/replay.h"

/* With the limits on the tables, these keep a page under 3 MB. */
static const struct strip line_limits = {
    .most_tracks = 80, .most_slots = 2400, .most_points = 20000};
static const struct strip heat_limits = {
    .most_tracks = 8192, .most_slots = 320, .most_points = 80000};

static struct history_run *run_of(void *context, const struct pt_frame *frame)
{
    struct history *history = context;
    return &history->runs[frame->run - 1];
}

static struct pt_error *add_lines(void *context, const struct pt_frame *frame)
{
    return strip_add(&run_of(context, frame)->lines, frame);
}

static struct pt_error *add_heat(void *context, const struct pt_frame *frame)
{
    return frame->place.cpu < 0 ? NULL : strip_add(&run_of(context, frame)->heat, frame);
}

static struct pt_error *add_thread(void *context, const struct pt_frame *frame)
{
    threads_add(&run_of(context, frame)->threads, frame);
    return NULL;
}

enum interest {
    TELLING,
    USUAL,
    FLAT, /* the same on every CPU, whatever it does */
    NO_INTEREST
};

static enum interest interest_of(const struct pt_event *event, const struct pt_schema *schema)
{
    const char *name = event->name;
    if (event->flags & PT_EVENT_NOT_SUPPORTED)
        return NO_INTEREST;
    if (pt_name_matches("cycles", name) || pt_name_matches("instructions", name))
        return TELLING;
    bool clock = pt_name_matches("*-clock", name) || pt_name_matches("tsc", name);
    return clock && schema->flags & PT_SCHEMA_CPU_WIDE ? FLAT : USUAL;
}

/* A few of the events that the page shows. */
static struct pt_error *choose_heat_events(struct history *history, const struct pt_schema *schema)
{
    struct pt_catalog catalog;
    struct pt_error *error = pt_catalog_init(&catalog, &history->queries[HISTORY_HEAT]);
    if (!error)
        error = pt_catalog_grow(&catalog, schema);
    pt_strings *names = &history->heat_events;
    for (enum interest wanted = TELLING; wanted <= (names->len ? USUAL : FLAT); wanted++) {
        PT_EACH (event, &catalog.events) {
            const char *name = event->name;
            if (error || names->len == HISTORY_HEAT_EVENTS || interest_of(event, schema) != wanted)
                continue;
            error = pt_arena_keep(&history->arena, &name);
            if (!error)
                error = pt_vec_push(names, name);
        }
    }
    pt_catalog_deinit(&catalog);
    if (names->len)
        history->queries[HISTORY_HEAT].events = *names;
    return error;
}

static struct pt_error *start_replays(struct history *history, const struct pt_schema *schema)
{
    static struct pt_error *(*const receivers[])(void *, const struct pt_frame *) = {
        add_lines, add_heat, add_thread};
    if (history->everything)
        PT_TRY(choose_heat_events(history, schema));
    for (int i = 0; i < (history->everything ? HISTORY_REPLAYS : 1); i++)
        PT_TRY(pt_replay_create(&history->queries[i], NULL,
                                (struct pt_frame_sink){receivers[i], history},
                                &history->replays[i]));
    return NULL;
}

/* A replay that the input cannot answer, such as threads where there are none, is dropped. */
static struct pt_error *feed_replays(struct history *history, const struct pt_record *record)
{
    for (int i = 0; i < HISTORY_REPLAYS; i++) {
        struct pt_sink *replay = history->replays[i];
        struct pt_error *error = replay ? replay->put(replay, record) : NULL;
        if (!error)
            continue;
        if (pt_error_kind(error) != PT_ERROR_USAGE)
            return error;
        pt_error_destroy(error);
        pt_sink_destroy(replay);
        history->replays[i] = NULL;
    }
    return NULL;
}

static struct pt_error *add_marks(struct history *history, const struct pt_record *record)
{
    const struct pt_snapshot *snapshot = &record->snapshot;
    struct history_run *run = &history->runs[history->timeline.run - 1];
    struct pt_step step =
        pt_timeline_step(&history->timeline, &history->queries[HISTORY_LINES], snapshot);
    const struct strip_slot time = {step.start_ns, step.end_ns};
    if (step.kind == PT_STEP_GAP)
        return marks_add(&run->breaks, time, "gap");
    if (step.kind == PT_STEP_SKIP || step.start_ns == step.end_ns)
        return NULL;
    if (snapshot->flags & PT_SNAPSHOT_PAUSED)
        PT_TRY(marks_add(&run->breaks, time, "pause"));
    if (snapshot->phase)
        PT_TRY(marks_add(&run->phases, time, record->schema->phases.at[snapshot->phase - 1]));
    return NULL;
}

static struct pt_error *put(struct pt_sink *sink, const struct pt_record *record)
{
    struct history *history = (struct history *)sink;
    PT_TRY(survey_put(&history->survey, record));
    if (record->kind == PT_RECORD_NONE)
        return feed_replays(history, record);
    if (history->survey.timeline.run > history->most_runs)
        return NULL;
    if (record->kind == PT_RECORD_BEGIN) {
        if (!history->timeline.run)
            PT_TRY(start_replays(history, record->schema));
        PT_TRY(pt_timeline_begin(&history->timeline, record->schema, &(bool){0}));
    } else if (record->kind == PT_RECORD_SNAPSHOT) {
        PT_TRY(add_marks(history, record));
    }
    return feed_replays(history, record);
}

static void destroy(struct pt_sink *sink)
{
    struct history *history = (struct history *)sink;
    for (int i = 0; i < HISTORY_REPLAYS; i++)
        pt_sink_destroy(history->replays[i]);
    for (int i = 0; i < HISTORY_MOST_RUNS; i++) {
        strip_deinit(&history->runs[i].lines);
        strip_deinit(&history->runs[i].heat);
        pt_vec_deinit(&history->runs[i].phases.list);
        pt_vec_deinit(&history->runs[i].breaks.list);
    }
    survey_deinit(&history->survey);
    pt_keys_deinit(&history->unmatched);
    pt_vec_deinit(&history->heat_events);
    pt_arena_deinit(&history->arena);
    free(history);
}

static void set_queries(struct history *history, const struct pt_query *asked)
{
    struct pt_query *queries = history->queries, query = *asked;
    query.unmatched = &history->unmatched;
    query.scope = PT_SCOPE_ALL;
    query.intervals = query.per_run = true;
    query.per_phase = false;
    queries[HISTORY_LINES] = query;

    query.scope = PT_SCOPE_CPU;
    query.metrics = (struct pt_metric_request){.none = true};
    queries[HISTORY_HEAT] = query;

    query.scope = PT_SCOPE_THREAD;
    query.intervals = false;
    query.window_ns = 0;
    queries[HISTORY_THREADS] = query;
}

struct pt_error *history_create(const struct pt_query *query, bool everything,
                                struct history **result)
{
    struct history *history = *result = calloc(1, sizeof *history);
    if (!history)
        return pt_fail_memory();
    history->sink = (struct pt_sink){put, destroy};
    history->everything = everything;
    history->most_runs = !query ? 0 : everything ? HISTORY_MOST_RUNS : 1;
    for (int i = 0; i < HISTORY_MOST_RUNS; i++) {
        history->runs[i].lines = line_limits;
        history->runs[i].heat = heat_limits;
    }
    if (query)
        set_queries(history, query);
    return NULL;
}

struct pt_error *html_history_create(const struct pt_query *query, struct pt_sink **sink)
{
    struct history *history;
    PT_TRY(history_create(query, false, &history));
    *sink = &history->sink;
    return NULL;
}
