#include "report/explain/timelines.h"

#include "lib/model/facts.h"

#include <string.h>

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

static uint32_t find_host(const struct explain_result *result, const char *host)
{
    PT_EACH (timeline, &result->timelines)
        if (timeline->on_clock && !strcmp(timeline->host ? timeline->host : "", host ? host : ""))
            return (uint32_t)(timeline - result->timelines.at);
    return PT_NONE;
}

static struct pt_error *add_timeline(struct explain_result *result, const char *host, bool on_clock)
{
    const struct pt_store store = {MOST_SLOTS, MOST_ROWS};
    if (host)
        PT_TRY(pt_arena_keep(&result->arena, &host));
    PT_TRY(pt_vec_push(&result->timelines,
                       (struct explain_timeline){host, on_clock, .span.start_ns = UINT64_MAX,
                                                 .counts = store, .context = store}));
    PT_EACH (timeline, &result->timelines) {
        timeline->counts.most_points = MOST_POINTS / result->timelines.len;
        timeline->context.most_points = timeline->counts.most_points;
        pt_store_thin(&timeline->counts, 1);
        pt_store_thin(&timeline->context, 1);
    }
    return NULL;
}

struct pt_error *timelines_begin_run(struct timelines *timelines,
                                     const struct pt_announcement *announcement)
{
    struct explain_result *result = timelines->result;
    const char *host = pt_fact(announcement->schema, PT_FACT_HOSTNAME);
    uint32_t index = announcement->on_clock ? find_host(result, host) : PT_NONE;
    if (index == PT_NONE && result->timelines.len < MOST_TIMELINES) {
        index = (uint32_t)result->timelines.len;
        PT_TRY(add_timeline(result, host, announcement->on_clock));
    }
    timelines->runs_left_out += index == PT_NONE;
    while (timelines->of_run.len < announcement->run)
        PT_TRY(pt_vec_push(&timelines->of_run, PT_NONE));
    timelines->of_run.at[announcement->run - 1] = index;
    if (index == PT_NONE)
        return NULL;
    uint64_t epoch_ns = announcement->schema->epoch_ns;
    return pt_vec_push(
        &result->timelines.at[index].runs,
        (struct explain_run){announcement->run, epoch_ns, announcement->on_clock ? epoch_ns : 0});
}

uint32_t timelines_locate(const struct timelines *timelines, const struct pt_frame *frame,
                          struct pt_span *span)
{
    if (!frame->run || frame->run > timelines->of_run.len || !frame->has_time)
        return PT_NONE;
    uint64_t zero_ns = frame->on_clock ? frame->epoch_ns : 0;
    *span = (struct pt_span){zero_ns + frame->start_ns, zero_ns + frame->end_ns};
    return timelines->of_run.at[frame->run - 1];
}

struct pt_error *timelines_store(struct pt_store *store, const struct pt_frame *frame,
                                 struct pt_span span)
{
    struct pt_frame moved = *frame;
    moved.start_ns = span.start_ns;
    moved.end_ns = span.end_ns;
    return pt_store_add_frame(store, &moved);
}

static struct pt_error *add(struct timelines *timelines, const struct pt_frame *frame, bool context)
{
    struct pt_span span;
    uint32_t index = timelines_locate(timelines, frame, &span), scope;
    if (index == PT_NONE || !frame->duration_ns)
        return NULL;
    struct explain_timeline *timeline = &timelines->result->timelines.at[index];
    timeline->span.start_ns = PT_MIN(timeline->span.start_ns, span.start_ns);
    timeline->span.end_ns = PT_MAX(timeline->span.end_ns, span.end_ns);
    struct pt_store *store = context ? &timeline->context : &timeline->counts;
    size_t rows = store->rows.len;
    PT_TRY(timelines_store(store, frame, span));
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
