#include "report/explain/explain.h"

#include "report/explain/changes.h"
#include "report/explain/details.h"
#include "report/explain/findings.h"
#include "report/explain/throughout.h"
#include "report/explain/words.h"

enum {
    MOST_SHOWN = 10
};

static void init(struct explainer *explainer, const struct explain_request *request,
                 struct explain_result *result)
{
    *explainer = (struct explainer){.timelines.result = result, .all = request->all};
    explainer->silence = (struct silence){&explainer->timelines, &explainer->rows};
    explain_queries_init(&explainer->queries, request->query);
    result->query = *request->query;
    result->scope_option = explain_scope_option(request->query->scope);
}

void explainer_deinit(struct explainer *explainer)
{
    pt_vec_deinit(&explainer->rows);
    conditions_deinit(&explainer->conditions);
    silence_deinit(&explainer->silence);
    timelines_deinit(&explainer->timelines);
    explain_queries_deinit(&explainer->queries);
}

static struct pt_error *add_busy(void *timelines, const struct pt_frame *frame)
{
    return timelines_add_counts(timelines, (const struct pt_frame[]){explain_busy_frame(frame)});
}

static struct pt_error *add_queries(struct explainer *explainer, const struct pt_schema *schema)
{
    struct explain_queries *queries = &explainer->queries;
    struct timelines *timelines = &explainer->timelines;
    PT_TRY(explain_queries_plan(queries, schema));
    timelines->result->task_option = queries->task_option;
    if (!queries->list[QUERY_COUNTS].events.len)
        PT_TRY(explain_queries_add(queries, QUERY_TASKS, explainer->replay,
                                   (struct pt_frame_sink){silence_add, &explainer->silence}));
    PT_TRY(explain_queries_add(queries, QUERY_BUSY, explainer->replay,
                               (struct pt_frame_sink){add_busy, timelines}));
    return explain_queries_add(queries, QUERY_CONTEXT, explainer->replay,
                               (struct pt_frame_sink){timelines_add_context, timelines});
}

static struct pt_error *hear(void *context, const struct pt_announcement *announcement)
{
    struct explainer *explainer = context;
    if (announcement->kind != PT_RUN_BEGINS)
        return NULL;
    PT_TRY(timelines_begin_run(&explainer->timelines, announcement));
    return announcement->run == 1 ? add_queries(explainer, announcement->schema) : NULL;
}

/* For a replay that has the query of the counts. */
static struct pt_error *listen_to(struct explainer *explainer, struct pt_sink *replay)
{
    explainer->replay = replay;
    explainer->queries.list[QUERY_COUNTS].ids = pt_replay_ids(replay);
    PT_TRY(pt_replay_listen(replay, (struct pt_listener){hear, explainer}));
    return conditions_attach(&explainer->conditions, &explainer->timelines.result->query, replay);
}

struct pt_error *explainer_attach(struct explainer *explainer,
                                  const struct explain_request *request, struct pt_sink *replay,
                                  struct explain_result *result)
{
    init(explainer, request, result);
    PT_TRY(
        explain_queries_add(&explainer->queries, QUERY_COUNTS, replay,
                            (struct pt_frame_sink){timelines_add_counts, &explainer->timelines}));
    return listen_to(explainer, replay);
}

static void warn_of_limits(const struct explainer *explainer, const struct pt_log *log)
{
    if (explainer->timelines.runs_left_out)
        pt_warn(log, "the last %u runs were not searched; give fewer, or use --clock",
                explainer->timelines.runs_left_out);
    PT_EACH (timeline, &explainer->timelines.result->timelines) {
        if (!timeline->counts.full)
            continue;
        pt_warn(log,
                "only the first %zu series were searched; choose some with -e, or a wider scope",
                timeline->counts.rows.len);
        break;
    }
}

struct pt_error *explainer_finish(struct explainer *explainer, const struct inputs *files)
{
    struct explain_result *result = explainer->timelines.result;
    const struct pt_metric_request *metrics = &result->query.metrics;
    conditions_finish(&explainer->conditions);
    PT_TRY(silence_finish(&explainer->silence));
    warn_of_limits(explainer, &files->reading.log);
    PT_TRY(changes_find(&explainer->timelines, metrics->names.len + metrics->formulas.len,
                        &explainer->rows));
    PT_TRY(throughout_find(&explainer->conditions, result, &explainer->rows));
    PT_TRY(findings_join(&explainer->rows, result));
    PT_TRY(details_find(&explainer->timelines, &explainer->queries, files, explainer->all));
    findings_drop_regular(result);
    PT_TRY(findings_join_by_who(result));
    if (!explainer->all)
        findings_keep(result, MOST_SHOWN);
    PT_EACH (finding, &result->findings)
        PT_TRY(words_describe(finding, &result->arena));
    return NULL;
}

static struct pt_error *run(struct explainer *explainer, struct inputs *files,
                            struct pt_sink **replay)
{
    PT_TRY(pt_replay_create(&explainer->queries.list[QUERY_COUNTS], &files->reading.log,
                            (struct pt_frame_sink){timelines_add_counts, &explainer->timelines},
                            replay));
    PT_TRY(listen_to(explainer, *replay));
    pt_replay_hint(*replay, &files->reading);
    PT_TRY(inputs_put(files, *replay));
    return explainer_finish(explainer, files);
}

struct pt_error *explain(struct inputs *files, const struct explain_request *request,
                         struct explain_result *result)
{
    struct explainer explainer;
    struct pt_sink *replay = NULL;
    init(&explainer, request, result);
    struct pt_error *error = run(&explainer, files, &replay);
    pt_sink_destroy(replay);
    explainer_deinit(&explainer);
    return error;
}
