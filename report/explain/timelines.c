#include "report/explain/timelines.h"

#include "lib/model/facts.h"

#include <string.h>

#define UNDECIDED (PT_NONE - 1)

enum {
    MOST_TIMELINES = 256,
    MOST_SLOTS = 4096,
    MOST_ROWS = 4096,
    MOST_POINTS = 1 << 20, /* of all timelines together */
};

void timelines_deinit(struct timelines *timelines)
{
    pt_vec_deinit(&timelines->of_run);
    pt_vec_deinit(&timelines->scope_labels);
}

/* An interval that was cut short has a wild rate, which must not be its slot's extreme. */
static void adjust(void *pace, const struct pt_frame *frame, const struct pt_frame_row *row,
                   struct pt_point *point)
{
    (void)row;
    if (pt_pace_is_short(pace, frame))
        pt_point_drop_peak(point);
}

static struct pt_error *add_timeline(struct timelines *timelines, const char *host, bool on_clock)
{
    struct explain_result *result = timelines->result;
    if (host)
        PT_TRY(pt_arena_keep(&result->arena, &host));
    const struct pt_store store = {MOST_SLOTS, MOST_ROWS, .adjust = adjust};
    struct explain_timeline added = {host, on_clock, .span.start_ns = UINT64_MAX, .counts = store,
                                     .context = store};
    added.counts.adjust_context = &timelines->counts_pace;
    added.context.adjust_context = &timelines->context_pace;
    timelines->counts_pace.window_ns = timelines->context_pace.window_ns = result->query.window_ns;
    PT_TRY(pt_vec_push(&result->timelines, added));
    PT_EACH (timeline, &result->timelines) {
        timeline->counts.most_points = MOST_POINTS / result->timelines.len;
        timeline->context.most_points = timeline->counts.most_points;
        pt_store_thin(&timeline->counts, 1);
        pt_store_thin(&timeline->context, 1);
    }
    return NULL;
}

/* Of the host's timelines that are over by then, the one that ended last; or PT_NONE. */
static uint32_t find_earlier(const struct explain_result *result, const char *host, uint64_t by_ns)
{
    const struct explain_timeline *found = NULL;
    PT_EACH (timeline, &result->timelines)
        if (timeline->on_clock && !strcmp(timeline->host ? timeline->host : "", host ? host : "") &&
            timeline->span.end_ns <= by_ns &&
            (!found || timeline->span.end_ns > found->span.end_ns))
            found = timeline;
    return found ? (uint32_t)(found - result->timelines.at) : PT_NONE;
}

static struct pt_error *add_run(struct timelines *timelines, const struct pt_schema *schema,
                                bool on_clock, struct explain_run run)
{
    struct explain_result *result = timelines->result;
    const char *host = pt_fact(schema, PT_FACT_HOSTNAME);
    uint32_t index = on_clock ? find_earlier(result, host, run.start_ns) : PT_NONE;
    if (index == PT_NONE && result->timelines.len < MOST_TIMELINES) {
        index = (uint32_t)result->timelines.len;
        PT_TRY(add_timeline(timelines, host, on_clock));
    }
    timelines->of_run.at[run.number - 1] = index;
    timelines->runs_left_out += index == PT_NONE;
    return index == PT_NONE ? NULL : pt_vec_push(&result->timelines.at[index].runs, run);
}

struct pt_error *timelines_begin_run(struct timelines *timelines,
                                     const struct pt_announcement *announcement)
{
    const struct pt_schema *schema = announcement->schema;
    while (timelines->of_run.len < announcement->run)
        PT_TRY(pt_vec_push(&timelines->of_run, UNDECIDED));
    if (announcement->on_clock)
        return NULL;
    return add_run(timelines, schema, false,
                   (struct explain_run){announcement->run, schema->epoch_ns});
}

static uint32_t timeline_of(const struct timelines *timelines, const struct pt_frame *frame)
{
    bool is_known = frame->run && frame->run <= timelines->of_run.len && frame->has_time;
    return is_known ? timelines->of_run.at[frame->run - 1] : PT_NONE;
}

struct pt_error *timelines_admit(struct timelines *timelines, const struct pt_frame *frame)
{
    if (timeline_of(timelines, frame) != UNDECIDED)
        return NULL;
    return add_run(
        timelines, frame->schema, true,
        (struct explain_run){frame->run, frame->epoch_ns, frame->epoch_ns + frame->start_ns});
}

uint32_t timelines_locate(const struct timelines *timelines, const struct pt_frame *frame,
                          struct pt_span *span)
{
    uint64_t zero_ns = frame->on_clock ? frame->epoch_ns : 0;
    *span = (struct pt_span){zero_ns + frame->start_ns, zero_ns + frame->end_ns};
    uint32_t index = timeline_of(timelines, frame);
    return index == UNDECIDED ? PT_NONE : index;
}

static struct pt_error *add(struct timelines *timelines, const struct pt_frame *frame, bool context)
{
    PT_TRY(timelines_admit(timelines, frame));
    struct pt_span span;
    uint32_t index = timelines_locate(timelines, frame, &span), scope;
    if (index == PT_NONE || !frame->duration_ns)
        return NULL;
    struct explain_timeline *timeline = &timelines->result->timelines.at[index];
    timeline->span.start_ns = PT_MIN(timeline->span.start_ns, span.start_ns);
    timeline->span.end_ns = PT_MAX(timeline->span.end_ns, span.end_ns);
    struct pt_store *store = context ? &timeline->context : &timeline->counts;
    size_t rows = store->rows.len;
    PT_TRY(pt_store_add_frame(store, frame, span));
    if (store->rows.len == rows)
        return NULL;
    PT_TRY(pt_frame_scope_id(frame, &scope));
    PT_TRY(pt_vec_resize(&timelines->scope_labels, PT_MAX(timelines->scope_labels.len, scope + 1)));
    timelines->scope_labels.at[scope] = frame->scope;
    return pt_arena_keep(&timelines->result->arena, &timelines->scope_labels.at[scope]);
}

struct pt_error *timelines_add_counts(void *timelines, const struct pt_frame *frame)
{
    return add(timelines, frame, false);
}

struct pt_error *timelines_add_context(void *timelines, const struct pt_frame *frame)
{
    return add(timelines, frame, true);
}
