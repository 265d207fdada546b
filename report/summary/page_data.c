#include "report/summary/page_data.h"

#include "lib/model/event_name.h"
#include "lib/replay/catalog.h"
#include "report/info/describe.h"

enum {
    HEAT_EVENTS = 3
};

/* With the limits on the tables, these keep a page under 3 MB. */
static const struct pt_store line_limits = {
    .most_rows = 80, .most_slots = 2400, .most_points = 20000};
static const struct pt_store heat_limits = {
    .most_rows = 8192, .most_slots = 320, .most_points = 80000};

static struct page_run *run_of(void *context, const struct pt_frame *frame)
{
    struct page_data *data = context;
    return &data->runs[frame->run - 1];
}

static struct pt_error *add_lines(void *context, const struct pt_frame *frame)
{
    return pt_store_add_frame(&run_of(context, frame)->lines, frame);
}

static struct pt_error *add_heat(void *context, const struct pt_frame *frame)
{
    return frame->place.cpu < 0 ? NULL : pt_store_add_frame(&run_of(context, frame)->heat, frame);
}

static struct pt_error *add_thread(void *context, const struct pt_frame *frame)
{
    struct page_data *data = context;
    const char *label;
    PT_TRY(pt_namesakes_label(&data->namesakes, frame, &label));
    threads_add(&run_of(context, frame)->threads, frame, label);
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
    threads.metrics = (struct pt_metric_request){.none = true};
    struct pt_query heat = threads;
    threads.scope = PT_SCOPE_THREAD;
    threads.intervals = false;
    threads.window_ns = 0;
    PT_TRY(pt_replay_add(data->replay, &threads, (struct pt_frame_sink){add_thread, data}, NULL));
    PT_TRY(choose_heat_events(data, schema));
    heat.scope = PT_SCOPE_CPU;
    if (data->heat_events.len)
        heat.events = data->heat_events;
    return pt_replay_add(data->replay, &heat, (struct pt_frame_sink){add_heat, data}, NULL);
}

static struct pt_error *add_marks(struct page_run *run, const struct pt_announcement *interval)
{
    const struct pt_span time = {interval->start_ns, interval->end_ns};
    if (interval->kind == PT_INTERVAL_LOST)
        return pt_marks_add(&run->breaks, time, "gap");
    if (time.start_ns == time.end_ns)
        return NULL;
    if (interval->kind == PT_INTERVAL_PAUSED)
        PT_TRY(pt_marks_add(&run->breaks, time, "pause"));
    return interval->phase ? pt_marks_add(&run->phases, time, interval->phase) : NULL;
}

static struct pt_error *hear(void *context, const struct pt_announcement *announcement)
{
    struct page_data *data = context;
    uint32_t run = data->run_count = announcement->run;
    if (announcement->kind == PT_RUN_BEGINS)
        return run == 1 && data->in_detail ? add_details(data, announcement->schema) : NULL;
    if (announcement->kind != PT_SEGMENT_ENDS)
        return run <= data->query.last_run ? add_marks(&data->runs[run - 1], announcement) : NULL;
    if (run == 1)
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
    lines->intervals = lines->per_run = true;
    lines->per_phase = false;
    lines->last_run = in_detail ? PAGE_MOST_RUNS : 1;
    PT_TRY(pt_replay_listen(replay, (struct pt_listener){hear, data}));
    return pt_replay_add(replay, lines, (struct pt_frame_sink){add_lines, data}, NULL);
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
    pt_arena_deinit(&data->arena);
}
