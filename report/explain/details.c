#include "report/explain/details.h"

#include "report/explain/timing.h"
#include "report/explain/who.h"

enum {
    MOST_DETAILED = 40
};

struct detail {
    uint32_t timeline;
    struct timing timing;
    struct who who;
};

struct details {
    const struct timelines *timelines;
    PT_VEC(struct detail) list;
    struct who_drivers drivers;
};

struct sink {
    struct details *details;
    enum explain_query query;
};

static struct pt_error *add_frame(void *context, const struct pt_frame *given)
{
    const struct sink *sink = context;
    struct details *details = sink->details;
    const struct pt_frame frame = sink->query == QUERY_BUSY ? explain_busy_frame(given) : *given;
    struct pt_span span;
    uint32_t timeline = timelines_locate(details->timelines, &frame, &span);
    PT_EACH (detail, &details->list) {
        if (detail->timeline != timeline)
            continue;
        if (sink->query == QUERY_TASKS)
            PT_TRY(who_add(&detail->who, &details->drivers, &frame, span));
        else if (sink->query == QUERY_FIGURES)
            PT_TRY(who_add_figures(&detail->who, &details->drivers, &frame, span));
        else
            PT_TRY(timing_add(&detail->timing, &frame, span, sink->query == QUERY_CONTEXT));
    }
    return NULL;
}

static struct pt_error *read_again(struct details *details, struct explain_queries *queries,
                                   struct inputs files)
{
    struct sink sinks[QUERIES];
    for (enum explain_query query = 0; query < QUERIES; query++)
        sinks[query] = (struct sink){details, query};
    files.reading = (struct pt_read_options){.decimal_mark = files.reading.decimal_mark};
    queries->list[QUERY_TASKS].context = true;
    struct pt_sink *replay;
    PT_TRY(pt_replay_create(&queries->list[QUERY_COUNTS], NULL,
                            (struct pt_frame_sink){add_frame, &sinks[QUERY_COUNTS]}, &replay));
    struct pt_error *error = NULL;
    for (enum explain_query query = QUERY_COUNTS + 1; !error && query < QUERIES; query++)
        error = explain_queries_add(queries, query, replay,
                                    (struct pt_frame_sink){add_frame, &sinks[query]});
    pt_replay_hint(replay, &files.reading);
    error = error ? error : inputs_put(&files, replay);
    pt_sink_destroy(replay);
    return pt_error_at(error, "reading the input a second time");
}

static struct pt_error *find(struct details *details, struct explain_queries *queries,
                             const struct inputs *files, bool all)
{
    struct explain_result *result = details->timelines->result;
    bool needed = false;
    PT_EACH (finding, &result->findings) {
        const struct explain_row *lead = finding->rows.at;
        if (lead->shape == EXPLAIN_CONDITION || details->list.len == MOST_DETAILED ||
            !(lead->matters || all))
            continue;
        struct detail detail = {lead->timeline};
        timing_init(&detail.timing, finding, &result->timelines.at[lead->timeline]);
        who_init(&detail.who, finding);
        needed |= queries->applies[QUERY_TASKS] || detail.timing.around.end_ns;
        PT_TRY(pt_vec_push(&details->list, detail));
    }
    if (needed)
        PT_TRY(read_again(details, queries, *files));
    PT_EACH (detail, &details->list) {
        timing_finish(&detail->timing);
        PT_TRY(who_finish(&detail->who, &result->arena));
    }
    return NULL;
}

struct pt_error *details_find(const struct timelines *timelines, struct explain_queries *queries,
                              const struct inputs *files, bool all)
{
    struct details details = {timelines};
    struct pt_error *error = find(&details, queries, files, all);
    PT_EACH (detail, &details.list) {
        timing_deinit(&detail->timing);
        who_deinit(&detail->who);
    }
    pt_vec_deinit(&details.list);
    pt_vec_deinit(&details.drivers.of_row);
    return error;
}
