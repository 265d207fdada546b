#include "report/explain/queries.h"

#include "report/explain/known.h"
#include "report/summary/context_summary.h"

#include <string.h>

const char *explain_scope_option(enum pt_scope scope)
{
    static const char *const options[PT_SCOPE_COUNT] = {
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
    return options[scope];
}

struct pt_frame explain_busy_frame(const struct pt_frame *frame)
{
    struct pt_frame named = *frame;
    named.scope = "all processes";
    return named;
}

void explain_queries_init(struct explain_queries *queries, const struct pt_query *asked)
{
    *queries =
        (struct explain_queries){.list[QUERY_COUNTS] = *asked, .applies[QUERY_COUNTS] = true};
    queries->list[QUERY_COUNTS].intervals = !asked->window_ns;
}

void explain_queries_deinit(struct explain_queries *queries)
{
    /* The events of the first are borrowed. */
    for (int i = QUERY_COUNTS + 1; i < QUERIES; i++)
        pt_vec_deinit(&queries->list[i].events);
    pt_keys_deinit(&queries->unmatched);
}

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

static struct pt_error *plan_tasks(struct explain_queries *queries, const struct pt_schema *schema)
{
    const struct pt_query *counts = &queries->list[QUERY_COUNTS];
    enum pt_scope scope = task_scope(schema);
    bool has_pids = schema->places.len && schema->places.at[schema->places.len - 1].pid >= 0;
    queries->task_option = explain_scope_option(has_pids ? PT_SCOPE_PROCESS : scope);
    queries->applies[QUERY_TASKS] = queries->task_option && counts->scope == PT_SCOPE_ALL;
    queries->list[QUERY_TASKS] = (struct pt_query){
        .scope = scope, .intervals = true, .cpus = counts->cpus, .metrics.none = true};
    PT_EACH (event, &schema->events)
        queries->applies[QUERY_FIGURES] |= queries->applies[QUERY_TASKS] &&
                                           scope == PT_SCOPE_THREAD &&
                                           event->flags & PT_EVENT_OF_PROCESS;
    struct pt_query *figures = &queries->list[QUERY_FIGURES];
    *figures = (struct pt_query){.scope = PT_SCOPE_PROCESS,
                                 .intervals = true,
                                 .unmatched = &queries->unmatched,
                                 .metrics.none = true};
    for (enum known_driver driver = 0; driver < DRIVERS; driver++)
        if (known_figure(driver))
            PT_TRY(pt_vec_push(&figures->events, known_figure(driver)));
    return NULL;
}

/* The machine's own figure is in ticks, which is too rough for short intervals. */
static struct pt_error *plan_busy(struct explain_queries *queries, const struct pt_schema *schema)
{
    const struct pt_query *counts = &queries->list[QUERY_COUNTS];
    bool has_idle = false;
    PT_EACH (place, &schema->places)
        has_idle |=
            !place->pid && place->tid < 0 && strcmp(place->thread, PT_NAME_UNATTRIBUTED) != 0;
    queries->applies[QUERY_BUSY] = has_idle && queries->applies[QUERY_TASKS] && !counts->events.len;
    queries->list[QUERY_BUSY] = (struct pt_query){.intervals = counts->intervals,
                                                  .window_ns = counts->window_ns,
                                                  .unmatched = &queries->unmatched,
                                                  .only_tasks = true,
                                                  .metrics.none = true};
    return pt_vec_push(&queries->list[QUERY_BUSY].events, "cpu-clock,task-clock");
}

struct pt_error *explain_queries_plan(struct explain_queries *queries,
                                      const struct pt_schema *schema)
{
    const struct pt_query *counts = &queries->list[QUERY_COUNTS];
    PT_TRY(plan_tasks(queries, schema));
    PT_TRY(plan_busy(queries, schema));
    queries->applies[QUERY_CONTEXT] = schema->context.len && !counts->events.len;
    return context_query_over_time(schema, counts->window_ns, &queries->unmatched,
                                   &queries->list[QUERY_CONTEXT]);
}

struct pt_error *explain_queries_add(const struct explain_queries *queries,
                                     enum explain_query query, struct pt_sink *replay,
                                     struct pt_frame_sink out)
{
    return queries->applies[query] ? pt_replay_add(replay, &queries->list[query], out, NULL) : NULL;
}
