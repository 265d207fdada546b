#include "report/explain/explain.h"

#include "lib/base/parse.h"
#include "report/explain/changes.h"
#include "report/explain/findings.h"
#include "report/explain/silence.h"
#include "report/explain/timing.h"
#include "report/explain/who.h"
#include "report/explain/words.h"
#include "report/summary/conditions.h"

#include <string.h>

#define CONTEXT_PERIOD_NS (100 * PT_MS)

enum {
    MOST_SHOWN = 10,
    MOST_DETAILED = 40,
};

static const char *const scope_options[PT_SCOPE_COUNT] = {
    [PT_SCOPE_CPU] = "-A",
    [PT_SCOPE_CORE] = "--per-core",
    [PT_SCOPE_CLUSTER] = "--per-cluster",
    [PT_SCOPE_CACHE] = "--per-cache",
    [PT_SCOPE_DIE] = "--per-die",
    [PT_SCOPE_SOCKET] = "--per-socket",
    [PT_SCOPE_NODE] = "--per-node",
    [PT_SCOPE_THREAD] = "--per-thread",
    [PT_SCOPE_PROCESS] = "--per-process",
    [PT_SCOPE_PROCESS_NAME] = "--per-comm",
    [PT_SCOPE_CGROUP] = "--per-cgroup",
    [PT_SCOPE_HOST] = "--per-host",
};

struct detail {
    uint32_t timeline;
    struct timing timing;
    struct who who;
};

struct explainer {
    const struct explain_request *request;
    struct explain_result *result;
    struct pt_row_ids ids;
    struct pt_keys unmatched;
    /* Of the totals, of the context, and of each task or cgroup. */
    struct pt_query counts, context, tasks;
    struct pt_query figures; /* the context of each process, which a scope of threads lacks */
    struct pt_query busy;    /* the CPU time of all tasks, where the total has idle time too */
    bool has_context, has_tasks, has_figures;

    struct pt_sink *replay; /* of the first pass, until the first run begins */
    struct timelines timelines;
    struct silence silence;
    struct conditions conditions;
    explain_rows rows;

    PT_VEC(struct detail) details;
    struct who_drivers drivers;
};

/* The finest scope that the recording has. */
static enum pt_scope task_scope(const struct pt_schema *schema)
{
    enum pt_scope scope = PT_SCOPE_ALL;
    PT_EACH (place, &schema->places) {
        if (place->tid > 0)
            return PT_SCOPE_THREAD;
        if (place->pid >= 0)
            scope = PT_SCOPE_PROCESS;
        else if (*place->cgroup && scope == PT_SCOPE_ALL &&
                 strcmp(place->cgroup, schema->places.at->cgroup) != 0)
            scope = PT_SCOPE_CGROUP;
    }
    return scope;
}

static struct pt_frame as_busy(const struct pt_frame *frame)
{
    struct pt_frame named = *frame;
    named.scope = "all processes";
    return named;
}

static struct pt_error *store_busy(void *timelines, const struct pt_frame *frame)
{
    return timelines_add_counts(timelines, (const struct pt_frame[]){as_busy(frame)});
}

/* The machine's own figure is in ticks, which is too rough for short intervals. */
static struct pt_error *ask_for_busy(struct explainer *explainer, const struct pt_schema *schema,
                                     struct pt_sink *replay)
{
    bool has_idle = false;
    PT_EACH (place, &schema->places)
        has_idle |=
            !place->pid && place->tid < 0 && strcmp(place->thread, PT_NAME_UNATTRIBUTED) != 0;
    if (!has_idle)
        return NULL;
    explainer->busy = (struct pt_query){.intervals = explainer->counts.intervals,
                                        .window_ns = explainer->counts.window_ns,
                                        .unmatched = &explainer->unmatched,
                                        .only_tasks = true,
                                        .metrics.none = true};
    PT_TRY(pt_vec_push(&explainer->busy.events, "cpu-clock,task-clock"));
    return pt_replay_add(replay, &explainer->busy,
                         (struct pt_frame_sink){store_busy, &explainer->timelines}, NULL);
}

static struct pt_error *add_queries(struct explainer *explainer, const struct pt_schema *schema,
                                    struct pt_sink *replay)
{
    const struct pt_query *asked = explainer->request->query;
    explainer->tasks = (struct pt_query){
        .scope = task_scope(schema), .intervals = true, .cpus = asked->cpus, .metrics.none = true};
    bool has_pids = schema->places.len && schema->places.at[schema->places.len - 1].pid >= 0;
    explainer->result->task_option =
        scope_options[has_pids ? PT_SCOPE_PROCESS : explainer->tasks.scope];
    explainer->has_tasks = explainer->result->task_option && asked->scope == PT_SCOPE_ALL;
    PT_EACH (event, &schema->events)
        explainer->has_figures |= explainer->has_tasks && (event->flags & PT_EVENT_OF_PROCESS) &&
                                  explainer->tasks.scope == PT_SCOPE_THREAD;
    if (explainer->has_tasks && !asked->events.len) {
        PT_TRY(pt_replay_add(replay, &explainer->tasks,
                             (struct pt_frame_sink){silence_add, &explainer->silence}, NULL));
        PT_TRY(ask_for_busy(explainer, schema, replay));
    }
    explainer->has_context = schema->context.len && !asked->events.len;
    if (!explainer->has_context)
        return NULL;
    struct pt_query *context = &explainer->context;
    *context = (struct pt_query){
        .context = true, .unmatched = &explainer->unmatched, .metrics.none = true};
    context->window_ns = asked->window_ns                        ? asked->window_ns
                         : schema->period_ns < CONTEXT_PERIOD_NS ? CONTEXT_PERIOD_NS
                                                                 : 0;
    context->intervals = !context->window_ns;
    PT_TRY(pt_vec_push(&context->events, "host.*"));
    return pt_replay_add(replay, context,
                         (struct pt_frame_sink){timelines_add_context, &explainer->timelines},
                         NULL);
}

static struct pt_error *hear(void *context, const struct pt_announcement *announcement)
{
    struct explainer *explainer = context;
    if (announcement->kind != PT_RUN_BEGINS)
        return NULL;
    struct pt_sink *replay = explainer->replay;
    explainer->replay = NULL;
    PT_TRY(timelines_begin_run(&explainer->timelines, announcement));
    return replay ? add_queries(explainer, announcement->schema, replay) : NULL;
}

static struct pt_error *put(void *replay, const struct pt_record *record)
{
    return ((struct pt_sink *)replay)->put(replay, record);
}

/* Destroys the replay. */
static struct pt_error *play(struct inputs *files, struct pt_sink *replay, struct pt_error *error)
{
    if (!error) {
        pt_replay_hint(replay, &files->reading);
        error = inputs_read(files, put, replay);
    }
    pt_sink_destroy(replay);
    return error;
}

static struct pt_error *first_pass(struct explainer *explainer, struct inputs *files)
{
    struct pt_sink *replay;
    PT_TRY(pt_replay_create(&explainer->counts, &files->reading.log,
                            (struct pt_frame_sink){timelines_add_counts, &explainer->timelines},
                            &replay));
    explainer->replay = replay;
    struct pt_error *error = pt_replay_listen(replay, (struct pt_listener){hear, explainer});
    if (!error)
        error = conditions_attach(&explainer->conditions, explainer->request->query, replay);
    PT_TRY(play(files, replay, error));
    conditions_finish(&explainer->conditions);
    return silence_finish(&explainer->silence);
}

/* If a series has most of its total in a quarter of the time, that is a burst, and no condition. */
static bool held_throughout(const struct explain_timeline *timeline,
                            const struct condition *condition)
{
    PT_EACH (row, &timeline->context.rows) {
        if (strcmp(row->name, condition->name) != 0)
            continue;
        double seconds = 0, low_seconds = 0;
        PT_EACH (point, &row->points) {
            seconds += point->seconds;
            low_seconds += pt_point_mean(*point) < condition->value / 4 ? point->seconds : 0;
        }
        return low_seconds <= seconds / 3;
    }
    return true;
}

static struct pt_error *add_condition(struct explainer *explainer, const char *host,
                                      const struct condition *condition)
{
    struct explain_result *result = explainer->result;
    struct explain_row row = {.shape = EXPLAIN_CONDITION,
                              .timeline = PT_NONE,
                              .scope = condition->scope,
                              .name = condition->name,
                              .unit = condition->unit,
                              .id = {PT_NONE, PT_NONE},
                              .known = known_series("", true),
                              .usual = __builtin_nan(""),
                              .value = condition->value,
                              .importance = 0.5 + condition->severity,
                              .matters = true,
                              .text = condition->text,
                              .advice = condition->advice};
    size_t timelines = 0, held = 0;
    PT_EACH (timeline, &result->timelines) {
        if (strcmp(timeline->host ? timeline->host : "", host) != 0 && result->timelines.len > 1)
            continue;
        held += held_throughout(timeline, condition);
        row.timeline = timelines++ || !timeline->span.end_ns
                           ? PT_NONE
                           : (uint32_t)(timeline - result->timelines.at);
        row.span = timeline->span;
    }
    if (2 * held < timelines)
        return NULL;
    if (explainer->conditions.hosts.len > 1)
        row.scope = host;
    PT_TRY(pt_arena_keep(&result->arena, &row.scope));
    PT_TRY(pt_arena_keep(&result->arena, &row.name));
    PT_TRY(pt_arena_keep(&result->arena, &row.text));
    return pt_vec_push(&explainer->rows, row);
}

static struct pt_error *add_conditions(struct explainer *explainer)
{
    PT_EACH (host, &explainer->conditions.hosts)
        for (size_t i = 0; i < CONDITIONS; i++)
            if (host->list[i].holds)
                PT_TRY(add_condition(explainer, host->host, &host->list[i]));
    return NULL;
}

enum detail_kind {
    OF_COUNTS,
    OF_CONTEXT,
    OF_TASK,
    OF_FIGURES
};

static struct pt_error *add_detail(struct explainer *explainer, const struct pt_frame *frame,
                                   enum detail_kind kind)
{
    struct pt_span span;
    uint32_t timeline = timelines_locate(&explainer->timelines, frame, &span);
    PT_EACH (detail, &explainer->details) {
        if (detail->timeline != timeline)
            continue;
        if (kind == OF_TASK)
            PT_TRY(who_add(&detail->who, &explainer->drivers, frame, span));
        else if (kind == OF_FIGURES)
            PT_TRY(who_add_figures(&detail->who, &explainer->drivers, frame, span));
        else
            PT_TRY(timing_add(&detail->timing, frame, span, kind == OF_CONTEXT));
    }
    return NULL;
}

static struct pt_error *add_counts(void *explainer, const struct pt_frame *frame)
{
    return add_detail(explainer, frame, OF_COUNTS);
}

static struct pt_error *add_busy(void *explainer, const struct pt_frame *frame)
{
    return add_detail(explainer, (const struct pt_frame[]){as_busy(frame)}, OF_COUNTS);
}

static struct pt_error *add_context(void *explainer, const struct pt_frame *frame)
{
    return add_detail(explainer, frame, OF_CONTEXT);
}

static struct pt_error *add_task(void *explainer, const struct pt_frame *frame)
{
    return add_detail(explainer, frame, OF_TASK);
}

static struct pt_error *add_figures(void *explainer, const struct pt_frame *frame)
{
    return add_detail(explainer, frame, OF_FIGURES);
}

static struct pt_error *ask_for_figures(struct explainer *explainer, struct pt_sink *replay)
{
    struct pt_query *figures = &explainer->figures;
    *figures = (struct pt_query){.scope = PT_SCOPE_PROCESS,
                                 .intervals = true,
                                 .unmatched = &explainer->unmatched,
                                 .metrics.none = true};
    for (enum known_driver driver = 0; driver < DRIVERS; driver++)
        if (known_figure(driver))
            PT_TRY(pt_vec_push(&figures->events, known_figure(driver)));
    return pt_replay_add(replay, figures, (struct pt_frame_sink){add_figures, explainer}, NULL);
}

/* It repeats no warnings. */
static struct pt_error *second_pass(struct explainer *explainer, struct inputs files)
{
    struct pt_sink *replay;
    files.reading = (struct pt_read_options){.decimal_mark = files.reading.decimal_mark};
    PT_TRY(pt_replay_create(&explainer->counts, &files.reading.log,
                            (struct pt_frame_sink){add_counts, explainer}, &replay));
    struct pt_error *error = NULL;
    if (explainer->has_context)
        error = pt_replay_add(replay, &explainer->context,
                              (struct pt_frame_sink){add_context, explainer}, NULL);
    if (!error && explainer->busy.only_tasks)
        error = pt_replay_add(replay, &explainer->busy, (struct pt_frame_sink){add_busy, explainer},
                              NULL);
    explainer->tasks.context = true;
    if (!error && explainer->has_tasks)
        error = pt_replay_add(replay, &explainer->tasks,
                              (struct pt_frame_sink){add_task, explainer}, NULL);
    if (!error && explainer->has_figures)
        error = ask_for_figures(explainer, replay);
    return play(&files, replay, error);
}

static struct pt_error *look_closely(struct explainer *explainer, const struct inputs *files)
{
    struct explain_result *result = explainer->result;
    bool needed = false;
    PT_EACH (finding, &result->findings) {
        const struct explain_row *lead = finding->rows.at;
        if (lead->shape == EXPLAIN_CONDITION || explainer->details.len == MOST_DETAILED ||
            !(lead->matters || explainer->request->all))
            continue;
        struct detail detail = {lead->timeline};
        timing_init(&detail.timing, finding, &result->timelines.at[lead->timeline]);
        who_init(&detail.who, finding);
        needed |= explainer->has_tasks || detail.timing.around.end_ns;
        PT_TRY(pt_vec_push(&explainer->details, detail));
    }
    if (needed)
        PT_TRY(pt_error_at(second_pass(explainer, *files), "reading the input a second time"));
    PT_EACH (detail, &explainer->details) {
        timing_finish(&detail->timing);
        PT_TRY(who_finish(&detail->who, &result->arena));
    }
    findings_drop_regular(result);
    return findings_join_by_who(result);
}

static void warn_of_limits(const struct explainer *explainer, const struct pt_log *log)
{
    if (explainer->timelines.runs_left_out)
        pt_warn(log, "the last %u runs were not searched; give fewer, or use --clock",
                explainer->timelines.runs_left_out);
    PT_EACH (timeline, &explainer->result->timelines) {
        if (!timeline->counts.full)
            continue;
        pt_warn(log,
                "only the first %zu series were searched; choose some with -e, or a wider scope",
                timeline->counts.rows.len);
        break;
    }
}

static struct pt_error *run(struct explainer *explainer, struct inputs *files)
{
    const struct pt_metric_request *metrics = &explainer->request->query->metrics;
    struct explain_result *result = explainer->result;
    PT_TRY(first_pass(explainer, files));
    warn_of_limits(explainer, &files->reading.log);
    PT_TRY(changes_find(&explainer->timelines, metrics->names.len + metrics->formulas.len,
                        &explainer->rows));
    PT_TRY(add_conditions(explainer));
    PT_TRY(findings_join(&explainer->rows, result));
    PT_TRY(look_closely(explainer, files));
    if (!explainer->request->all)
        findings_keep(result, MOST_SHOWN);
    PT_EACH (finding, &result->findings)
        PT_TRY(words_describe(finding, &result->arena));
    return NULL;
}

struct pt_error *explain(struct inputs *files, const struct explain_request *request,
                         struct explain_result *result)
{
    struct explainer explainer = {request, result, .counts = *request->query,
                                  .timelines.result = result};
    result->query = *request->query;
    result->scope_option = scope_options[request->query->scope];
    explainer.counts.intervals = !explainer.counts.window_ns;
    explainer.counts.ids = &explainer.ids;
    explainer.silence = (struct silence){&explainer.timelines, &explainer.rows};
    struct pt_error *error = run(&explainer, files);
    PT_EACH (detail, &explainer.details) {
        timing_deinit(&detail->timing);
        who_deinit(&detail->who);
    }
    pt_vec_deinit(&explainer.details);
    pt_vec_deinit(&explainer.drivers.of_row);
    pt_vec_deinit(&explainer.rows);
    pt_vec_deinit(&explainer.context.events);
    pt_vec_deinit(&explainer.figures.events);
    pt_vec_deinit(&explainer.busy.events);
    conditions_deinit(&explainer.conditions);
    silence_deinit(&explainer.silence);
    timelines_deinit(&explainer.timelines);
    pt_keys_deinit(&explainer.unmatched);
    pt_row_ids_deinit(&explainer.ids);
    return error;
}
