#include "report/summary/page_data.h"

#include "lib/model/event_name.h"
#include "lib/model/facts.h"
#include "lib/replay/catalog.h"
#include "report/info/describe.h"

#include <string.h>

enum {
    HEAT_EVENTS = 3
};

/* With the limits on the tables, these keep a page under 3 MB. */
static const struct pt_store line_limits = {
    .most_rows = 80, .most_slots = 2400, .most_points = 20000};
static const struct pt_store heat_limits = {
    .most_rows = 8192, .most_slots = 320, .most_points = 80000};

/* NULL if the run is not drawn. */
static struct page_run *run_of(struct page_data *data, uint32_t run)
{
    uint32_t number = data->places.at[run - 1].run;
    return number && number <= (data->in_detail ? PAGE_MOST_RUNS : 1) ? &data->runs[number - 1]
                                                                      : NULL;
}

static struct pt_error *add_shifted(const struct page_data *data, struct pt_store *store,
                                    struct pt_frame frame)
{
    frame.start_ns += data->places.at[frame.run - 1].shift_ns;
    frame.end_ns += data->places.at[frame.run - 1].shift_ns;
    return pt_store_add_frame(store, &frame);
}

static struct pt_error *add_lines(void *data, const struct pt_frame *frame)
{
    struct page_run *run = run_of(data, frame->run);
    return run ? add_shifted(data, &run->lines, *frame) : NULL;
}

static struct pt_error *add_heat(void *data, const struct pt_frame *frame)
{
    struct page_run *run = run_of(data, frame->run);
    return run && frame->place.cpu >= 0 ? add_shifted(data, &run->heat, *frame) : NULL;
}

static struct pt_error *add_thread(void *context, const struct pt_frame *frame)
{
    struct page_data *data = context;
    struct page_run *run = run_of(data, frame->run);
    const char *label;
    PT_TRY(pt_namesakes_label(&data->namesakes, frame, &label));
    if (run)
        threads_add(&run->threads, frame, label);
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
    for (enum interest wanted = TELLING; wanted <= (names->len ? USUAL : FLAT); wanted++) {
        PT_EACH (event, &catalog.events) {
            const char *name = event->name;
            if (error || names->len == HEAT_EVENTS || interest_of(event, schema) != wanted)
                continue;
            error = pt_arena_keep(&data->arena, &name);
            if (!error)
                error = pt_vec_push(names, name);
        }
    }
    pt_catalog_deinit(&catalog);
    return error;
}

/* It waits for the first schema, to choose the events of the heat maps. */
static struct pt_error *add_details(struct page_data *data, const struct pt_schema *schema)
{
    struct pt_query threads = data->query;
    threads.context = false;
    threads.context_names = (pt_strings){0};
    threads.metrics = (struct pt_metric_request){.none = true};
    struct pt_query heat = threads;
    bool by_process = false;
    PT_EACH (place, &schema->places)
        by_process |= place->pid >= 0 && place->tid < 0;
    threads.scope = by_process ? PT_SCOPE_PROCESS : PT_SCOPE_THREAD;
    threads.intervals = false;
    threads.window_ns = 0;
    PT_TRY(pt_replay_add(data->replay, &threads, (struct pt_frame_sink){add_thread, data}, NULL));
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
    if (announcement->run == 1)
        describe_segment(&data->about, announcement->schema, false);
    return properties_check(&data->about);
}

struct pt_error *page_data_attach(struct page_data *data, const struct pt_query *query,
                                  bool in_detail, struct pt_sink *replay)
{
    *data = (struct page_data){.replay = replay, .query = *query, .in_detail = in_detail};
    for (int i = 0; i < PAGE_MOST_RUNS; i++)
        data->runs[i] = (struct page_run){line_limits, heat_limits};
    struct pt_query *lines = &data->query;
    lines->unmatched = &data->unmatched;
    lines->scope = PT_SCOPE_ALL;
    lines->order = (struct pt_scope_order){0};
    lines->intervals = lines->per_run = true;
    lines->per_phase = false;
    lines->join_stretches = false;
    return pt_replay_listen(replay, (struct pt_listener){hear, data});
}

void page_data_deinit(struct page_data *data)
{
    for (int i = 0; i < PAGE_MOST_RUNS; i++) {
        pt_store_deinit(&data->runs[i].lines);
        pt_store_deinit(&data->runs[i].heat);
        pt_vec_deinit(&data->runs[i].phases.list);
        pt_vec_deinit(&data->runs[i].breaks.list);
    }
    properties_deinit(&data->about);
    pt_keys_deinit(&data->unmatched);
    pt_namesakes_deinit(&data->namesakes);
    pt_vec_deinit(&data->heat_events);
    pt_vec_deinit(&data->places);
    pt_buf_deinit(&data->host);
    pt_arena_deinit(&data->arena);
}
