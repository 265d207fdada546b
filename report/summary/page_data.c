#include "report/summary/page_data.h"

#include "lib/base/parse.h"
#include "lib/model/event_name.h"
#include "lib/model/facts.h"
#include "lib/replay/catalog.h"
#include "report/info/describe.h"
#include "report/summary/context_summary.h"

#include <string.h>

enum {
    HEAT_EVENTS = 3,
    MOST_HEAT_ROWS = 512 /* with more, the maps would have too few slots: fewer events are drawn */
};

/* With the limits on the tables, these keep a page under 3 MB. */
static const struct pt_store line_limits = {
    .most_rows = 80, .most_slots = 2400, .most_points = 14000};
static const struct pt_store phase_limits = {
    .most_rows = 80, .most_slots = 160, .most_points = 2000};
static const struct pt_store context_limits = {
    .most_rows = 40, .most_slots = 2400, .most_points = 8000};
static const struct pt_store total_limits = {.most_rows = 120, .most_slots = 16};
static const struct pt_store heat_limits = {
    .most_rows = 8192, .most_slots = 320, .most_points = 45000};

static struct pt_store empty_store(struct pt_store limits, struct pt_pace *pace)
{
    limits.reserves = true;
    limits.adjust = page_point_adjust;
    limits.adjust_context = pace;
    return limits;
}

/* NULL if the run is not drawn. */
static struct page_run *run_of(struct page_data *data, uint32_t run)
{
    uint32_t number = run ? data->places.at[run - 1].run : 0;
    return number && number <= (data->in_detail ? PAGE_MOST_RUNS : 1) ? &data->runs[number - 1]
                                                                      : NULL;
}

static struct pt_span drawn_at(const struct page_data *data, const struct pt_frame *frame)
{
    uint64_t shift_ns = data->places.at[frame->run - 1].shift_ns;
    return (struct pt_span){frame->start_ns + shift_ns, frame->end_ns + shift_ns};
}

static struct pt_error *add_shifted(const struct page_data *data, struct pt_store *store,
                                    const struct pt_frame *frame)
{
    return pt_store_add_frame(store, frame, drawn_at(data, frame));
}

/* While a phase goes on, its slot is stretched to take each interval. */
static struct pt_error *add_to_phase(struct page_data *data, struct pt_store *store,
                                     const struct pt_frame *frame)
{
    const struct pt_span time = drawn_at(data, frame);
    struct pt_span *last = store->slots.len ? &store->slots.at[store->slots.len - 1] : NULL;
    if (last && last->end_ns == time.start_ns && !strcmp(frame->phase, pt_buf_text(&data->phase)))
        last->end_ns = time.end_ns;
    if (!frame->duration_ns)
        return NULL;
    data->phase.len = 0;
    pt_buf_puts(&data->phase, frame->phase);
    PT_TRY(pt_buf_check(&data->phase));
    return add_shifted(data, store, frame);
}

static struct pt_error *add_lines(void *data, const struct pt_frame *frame)
{
    struct page_run *run = run_of(data, frame->run);
    if (!run)
        return NULL;
    if (frame->phase && *frame->phase)
        PT_TRY(add_to_phase(data, &run->by_phase, frame));
    return add_shifted(data, &run->lines, frame);
}

static struct pt_error *add_context(void *data, const struct pt_frame *frame)
{
    struct page_run *run = run_of(data, frame->run);
    return run ? add_shifted(data, &run->context, frame) : NULL;
}

static struct pt_error *add_totals(void *data, const struct pt_frame *frame)
{
    struct page_run *run = run_of(data, frame->run);
    return run ? add_shifted(data, &run->totals, frame) : NULL;
}

static struct pt_error *add_heat(void *data, const struct pt_frame *frame)
{
    struct page_run *run = run_of(data, frame->run);
    return run && frame->place.cpu >= 0 ? add_shifted(data, &run->heat, frame) : NULL;
}

static struct pt_error *add_task(void *context, const struct pt_frame *frame)
{
    const struct page_task_sink *sink = context;
    struct page_data *data = sink->data;
    struct page_run *run = run_of(data, frame->run);
    if (!run)
        return NULL;
    struct threads *tasks = sink->of_processes ? &run->processes : &run->threads;
    const char *label;
    PT_TRY(pt_namesakes_label(&data->namesakes, frame, &label));
    if (!sink->over_time)
        threads_add(tasks, frame, label);
    else if (frame->duration_ns)
        return threads_add_interval(tasks, frame, label, drawn_at(data, frame));
    return NULL;
}

static bool may_have_tasks(const struct pt_schema *schema)
{
    PT_EACH (place, &schema->places)
        if (place->cpu < 0 || place->pid >= 0 || place->tid >= 0)
            return true;
    return !schema->series.len;
}

/* The replay drops the queries that the input cannot answer. */
static struct pt_error *add_task_queries(struct page_data *data, struct pt_query query)
{
    for (size_t i = 0; i < PT_COUNT(data->task_sinks); i++) {
        struct page_task_sink *sink = &data->task_sinks[i];
        *sink = (struct page_task_sink){data, i & 1, i & 2};
        query.scope = sink->of_processes ? PT_SCOPE_PROCESS : PT_SCOPE_THREAD;
        query.intervals = sink->over_time;
        query.window_ns = sink->over_time ? data->query.window_ns : 0;
        PT_TRY(pt_replay_add(data->replay, &query, (struct pt_frame_sink){add_task, sink}, NULL));
    }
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
static struct pt_error *choose_heat_events(struct page_data *data, const struct pt_schema *schema)
{
    struct pt_query query = data->query;
    query.metrics = (struct pt_metric_request){.none = true};
    struct pt_catalog catalog;
    struct pt_error *error = pt_catalog_init(&catalog, &query);
    pt_catalog_begin(&catalog, true);
    if (!error)
        error = pt_catalog_grow(&catalog, schema);
    pt_strings *names = &data->heat_events;
    size_t most = PT_MAX(PT_MIN(MOST_HEAT_ROWS / PT_MAX(schema->cpus.len, 1), HEAT_EVENTS), 1);
    for (enum interest wanted = TELLING; wanted <= (names->len ? USUAL : FLAT); wanted++) {
        PT_EACH (event, &catalog.events) {
            const char *name = event->name;
            if (error || names->len == most || interest_of(event, schema) != wanted)
                continue;
            error = pt_arena_keep(&data->arena, &name);
            if (!error)
                error = pt_vec_push(names, name);
        }
    }
    pt_catalog_deinit(&catalog);
    return error;
}

static struct pt_error *add_context_query(struct page_data *data, const struct pt_schema *schema)
{
    struct pt_query query;
    PT_TRY(context_query_over_time(schema, data->query.window_ns, &data->unmatched, &query));
    query.last_run = data->query.last_run;
    data->context_pace.window_ns = query.window_ns;
    data->context_events = query.events;
    return pt_replay_add(data->replay, &query, (struct pt_frame_sink){add_context, data}, NULL);
}

/* It waits for the first schema, to choose the events of the heat maps. */
static struct pt_error *add_details(struct page_data *data, const struct pt_schema *schema)
{
    struct pt_query heat = data->query;
    heat.context_names = (pt_strings){0};
    heat.metrics = (struct pt_metric_request){.none = true};
    if (may_have_tasks(schema))
        PT_TRY(add_task_queries(data, heat));
    PT_TRY(choose_heat_events(data, schema));
    heat.scope = PT_SCOPE_CPU;
    if (data->heat_events.len)
        heat.events = data->heat_events;
    return pt_replay_add(data->replay, &heat, (struct pt_frame_sink){add_heat, data}, NULL);
}

static struct pt_error *add_marks(struct page_run *run, const struct pt_announcement *interval,
                                  uint64_t shift_ns)
{
    const struct pt_span time = {shift_ns + interval->start_ns, shift_ns + interval->end_ns};
    if (interval->kind == PT_INTERVAL_LOST)
        return pt_marks_add(&run->breaks, time, "gap");
    if (time.start_ns == time.end_ns)
        return NULL;
    if (!run->shortest_ns || time.end_ns - time.start_ns < run->shortest_ns)
        run->shortest_ns = time.end_ns - time.start_ns;
    if (interval->kind == PT_INTERVAL_PAUSED)
        PT_TRY(pt_marks_add(&run->breaks, time, "pause"));
    return interval->phase ? pt_marks_add(&run->phases, time, interval->phase) : NULL;
}

/* With its first interval, a run carries on its host's timeline after a gap, or begins another. */
static struct pt_error *place_on_clock(struct page_data *data,
                                       const struct pt_announcement *interval)
{
    struct page_place *place = &data->places.at[interval->run - 1];
    const char *host = pt_fact(interval->schema, PT_FACT_HOSTNAME);
    uint64_t epoch_ns = interval->schema->epoch_ns, start_ns = epoch_ns + interval->start_ns;
    bool joins = data->epoch_ns && epoch_ns >= data->epoch_ns && start_ns >= data->end_ns &&
                 !strcmp(host ? host : "", pt_buf_text(&data->host));
    if (!joins) {
        data->run_count++;
        data->epoch_ns = epoch_ns;
        data->host.len = 0;
        pt_buf_puts(&data->host, host ? host : "");
    }
    *place = (struct page_place){data->run_count, epoch_ns - data->epoch_ns};
    struct page_run *run = run_of(data, interval->run);
    if (run)
        run->epoch_ns = data->epoch_ns;
    const struct pt_span gap = {data->end_ns - data->epoch_ns, start_ns - data->epoch_ns};
    return run && joins ? pt_marks_add(&run->breaks, gap, "gap") : pt_buf_check(&data->host);
}

static struct pt_error *add_interval(struct page_data *data, const struct pt_announcement *interval)
{
    const struct page_place *place = &data->places.at[interval->run - 1];
    if (!place->run)
        PT_TRY(place_on_clock(data, interval));
    data->end_ns = interval->schema->epoch_ns + interval->end_ns;
    struct page_run *run = run_of(data, interval->run);
    if (run && !run->started_ns && !(interval->schema->flags & PT_SCHEMA_MEAN))
        run->started_ns = interval->schema->epoch_ns;
    return run ? add_marks(run, interval, place->shift_ns) : NULL;
}

static struct pt_error *begin_run(struct page_data *data, const struct pt_announcement *run)
{
    if (!run->on_clock)
        data->epoch_ns = 0;
    PT_TRY(pt_vec_push(&data->places, (struct page_place){run->on_clock ? 0 : ++data->run_count}));
    if (run->run > 1)
        return NULL;
    /* A timeline can have any number of runs. */
    data->query.last_run = run->on_clock ? 0 : data->in_detail ? PAGE_MOST_RUNS : 1;
    struct pt_query totals = data->query;
    totals.intervals = false;
    totals.window_ns = 0;
    if (data->in_detail && run->schema->context.len &&
        (data->query.context || !data->query.events.len)) {
        totals.context = true;
        PT_TRY(add_context_query(data, run->schema));
    }
    PT_TRY(pt_replay_add(data->replay, &totals, (struct pt_frame_sink){add_totals, data}, NULL));
    data->query.context &= !data->in_detail;
    PT_TRY(
        pt_replay_add(data->replay, &data->query, (struct pt_frame_sink){add_lines, data}, NULL));
    return data->in_detail ? add_details(data, run->schema) : NULL;
}

static struct pt_error *hear(void *context, const struct pt_announcement *announcement)
{
    struct page_data *data = context;
    if (announcement->kind == PT_RUN_BEGINS)
        return begin_run(data, announcement);
    if (announcement->kind != PT_SEGMENT_ENDS)
        return add_interval(data, announcement);
    const char *command = pt_fact(announcement->schema, PT_FACT_COMMAND);
    if (command)
        PT_TRY(pt_keys_intern(&data->commands, &command, &(uint32_t){0}));
    const char *case_name = pt_fact(announcement->schema, PT_FACT_CASE);
    if (case_name && !announcement->on_clock && announcement->run <= PAGE_MOST_RUNS) {
        PT_TRY(pt_arena_keep(&data->arena, &case_name));
        data->runs[announcement->run - 1].case_name = case_name;
    }
    if (announcement->run == 1)
        describe_segment(&data->about, announcement->schema, false);
    return properties_check(&data->about);
}

struct pt_error *page_data_attach(struct page_data *data, const struct pt_query *query,
                                  bool in_detail, struct pt_sink *replay)
{
    *data = (struct page_data){.replay = replay, .query = *query, .in_detail = in_detail};
    for (int i = 0; i < PAGE_MOST_RUNS; i++)
        data->runs[i] = (struct page_run){
            empty_store(line_limits, &data->line_pace), empty_store(heat_limits, &data->heat_pace),
            empty_store(context_limits, &data->context_pace),
            empty_store(phase_limits, &data->line_pace), total_limits};
    for (int i = 0; i < PAGE_MOST_RUNS; i++)
        data->runs[i].processes.are_processes = true;
    data->line_pace.window_ns = data->heat_pace.window_ns = query->window_ns;
    struct pt_query *lines = &data->query;
    lines->unmatched = &data->unmatched;
    lines->scope = PT_SCOPE_ALL;
    lines->order = (struct pt_scope_order){0};
    lines->intervals = lines->per_run = true;
    lines->per_phase = false;
    lines->join_stretches = false;
    return pt_replay_listen(replay, (struct pt_listener){hear, data, .each_interval = true});
}

void page_run_thin(struct page_run *run, size_t parts)
{
    pt_store_thin(&run->lines, parts);
    pt_store_thin(&run->heat, parts);
    pt_store_thin(&run->context, parts);
    pt_store_thin(&run->by_phase, parts);
}

void page_data_deinit(struct page_data *data)
{
    for (int i = 0; i < PAGE_MOST_RUNS; i++) {
        pt_store_deinit(&data->runs[i].lines);
        pt_store_deinit(&data->runs[i].heat);
        pt_store_deinit(&data->runs[i].context);
        pt_store_deinit(&data->runs[i].by_phase);
        pt_store_deinit(&data->runs[i].totals);
        task_series_deinit(&data->runs[i].processes.series);
        task_series_deinit(&data->runs[i].threads.series);
        pt_vec_deinit(&data->runs[i].phases.list);
        pt_vec_deinit(&data->runs[i].breaks.list);
    }
    properties_deinit(&data->about);
    pt_keys_deinit(&data->unmatched);
    pt_namesakes_deinit(&data->namesakes);
    pt_vec_deinit(&data->heat_events);
    pt_vec_deinit(&data->context_events);
    pt_keys_deinit(&data->commands);
    pt_buf_deinit(&data->phase);
    pt_vec_deinit(&data->places);
    pt_buf_deinit(&data->host);
    pt_arena_deinit(&data->arena);
}
