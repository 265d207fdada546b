#include "report/cli/rows.h"

#include "format/vendor/vendor.h"

#define QUERY(member) offsetof(struct pt_query, member)

struct pt_option_group cli_cut_options(struct cli_rows *rows)
{
    static const struct pt_option options[] = {
        {"intervals", 0, NULL, "a row for each recorded interval", pt_set_flag, QUERY(intervals)},
        {"interval", 'I', "MS", "merge the intervals into windows of MS, or of 2s, 5m, 1h",
         pt_set_period, QUERY(window_ns)},
        CLI_WHEN_OPTIONS(0),
        {"event", 'e', "EVENTS", "only these events; globs work", pt_set_texts, QUERY(events)},
        {"context", 0, NULL, "also the machine's, tasks' and cgroup's figures from /proc",
         pt_set_flag, QUERY(context)},
        {"cpu", 'C', "CPUS", "only these CPUs, such as 0,4-7", pt_set_list, QUERY(cpus)},
        {0},
    };
    return (struct pt_option_group){"Time and events", options, &rows->query};
}

static struct pt_error *set_scope(enum pt_scope *field, enum pt_scope scope)
{
    if (*field != PT_SCOPE_ALL && *field != scope)
        return pt_fail(PT_ERROR_USAGE, "only one scope can be chosen");
    *field = scope;
    return NULL;
}

#define SCOPE_SETTER(name, scope)                                                                  \
    static struct pt_error *name(void *field, const char *argument)                                \
    {                                                                                              \
        (void)argument;                                                                            \
        return set_scope(field, scope);                                                            \
    }
SCOPE_SETTER(by_cpu, PT_SCOPE_CPU)
SCOPE_SETTER(by_core, PT_SCOPE_CORE)
SCOPE_SETTER(by_cluster, PT_SCOPE_CLUSTER)
SCOPE_SETTER(by_die, PT_SCOPE_DIE)
SCOPE_SETTER(by_socket, PT_SCOPE_SOCKET)
SCOPE_SETTER(by_node, PT_SCOPE_NODE)
SCOPE_SETTER(by_thread, PT_SCOPE_THREAD)
SCOPE_SETTER(by_process, PT_SCOPE_PROCESS)
SCOPE_SETTER(by_comm, PT_SCOPE_PROCESS_NAME)
SCOPE_SETTER(by_cgroup, PT_SCOPE_CGROUP)
SCOPE_SETTER(by_host, PT_SCOPE_HOST)

static struct pt_error *by_cache(void *field, const char *level)
{
    struct pt_query *query = field;
    if (level && ((*level != 'L' && *level != 'l') || level[1] < '1' ||
                  level[1] > '0' + PT_CACHE_LEVELS || level[2]))
        return pt_fail(PT_ERROR_USAGE, "'%s' is not a level from L1 to L%d", level,
                       PT_CACHE_LEVELS);
    query->cache_level = level ? level[1] - '0' : 0;
    return set_scope(&query->scope, PT_SCOPE_CACHE);
}

struct pt_option_group cli_scope_options(struct cli_rows *rows)
{
    static const struct pt_option options[] = {
        {"no-aggr", 'A', NULL, "rows for each CPU", by_cpu, QUERY(scope)},
        {"per-core", 0, NULL, "rows for each core", by_core, QUERY(scope)},
        {"per-cluster", 0, NULL, "rows for each cluster of cores", by_cluster, QUERY(scope)},
        {"per-cache", 0, "[=LEVEL]", "rows for each cache of the last level, or of L1 to L4",
         by_cache, 0},
        {"per-die", 0, NULL, "rows for each die", by_die, QUERY(scope)},
        {"per-socket", 0, NULL, "rows for each socket", by_socket, QUERY(scope)},
        {"per-node", 0, NULL, "rows for each NUMA node", by_node, QUERY(scope)},
        {"per-thread", 0, NULL, "rows for each thread", by_thread, QUERY(scope)},
        {"per-process", 0, NULL, "rows for each process", by_process, QUERY(scope)},
        {"per-comm", 0, NULL, "rows for all processes of each name", by_comm, QUERY(scope)},
        {"per-cgroup", 0, NULL, "rows for each cgroup", by_cgroup, QUERY(scope)},
        {"per-host", 0, NULL, "rows for each host", by_host, QUERY(scope)},
        {"sort", 0, "NAME", "the scopes with most of this event or metric first", pt_set_text,
         QUERY(order.sort)},
        {"top", 0, "N", "the first N scopes (by CPU time), and the sum of the others", pt_set_count,
         QUERY(order.top)},
        {"per-run", 0, NULL, "rows for each run, instead of their mean", pt_set_flag,
         QUERY(per_run)},
        {"per-phase", 0, NULL, "rows for each marked phase", pt_set_flag, QUERY(per_phase)},
        {"no-scale", 0, NULL, "no correction for multiplexing", pt_set_flag, QUERY(no_scale)},
        {0},
    };
    return (struct pt_option_group){"Scope", options, &rows->query};
}

struct pt_option_group cli_metric_options(struct cli_rows *rows)
{
    static const struct pt_option options[] = {
        {"metrics", 'M', "NAMES", "these metrics or groups", pt_set_texts,
         offsetof(struct cli_rows, query.metrics.names)},
        {"metric", 0, "NAME=EXPR", "a formula of your own", pt_set_texts,
         offsetof(struct cli_rows, query.metrics.formulas)},
        {"metrics-file", 0, "PATH", "a vendor's metric file, or a folder with a mapfile.csv",
         pt_set_texts, offsetof(struct cli_rows, query.metrics.files)},
        {0},
    };
    return (struct pt_option_group){"Metrics", options, rows};
}

struct pt_error *cli_rows_check_order(const struct pt_query *query, bool joins_runs)
{
    const char *option = query->order.top ? "--top" : "--sort";
    if (pt_query_ranks(query) && query->scope == PT_SCOPE_ALL)
        return pt_fail(PT_ERROR_USAGE, "%s needs a scope, such as --per-process, --per-comm or -A",
                       option);
    if (pt_query_ranks(query) && query->scope == PT_SCOPE_HOST && !joins_runs)
        return pt_fail(PT_ERROR_USAGE,
                       "%s ranks hosts only by their totals, not over time or by run", option);
    return NULL;
}

struct pt_error *cli_rows_load(struct cli_rows *rows, const struct pt_log *log)
{
    struct pt_metric_request *request = &rows->query.metrics;
    /* The environment's files take time to read, and only serve names. */
    if (request->library || !(request->files.len + request->names.len + request->formulas.len))
        return NULL;
    return pt_metric_files_create(&request->files, log, &request->library);
}

void cli_rows_deinit(struct cli_rows *rows)
{
    pt_metric_files_destroy(rows->query.metrics.library);
    cli_when_deinit(&rows->query);
    pt_vec_deinit(&rows->query.events);
    pt_vec_deinit(&rows->query.cpus);
    pt_vec_deinit(&rows->query.metrics.names);
    pt_vec_deinit(&rows->query.metrics.formulas);
    pt_vec_deinit(&rows->query.metrics.files);
}
