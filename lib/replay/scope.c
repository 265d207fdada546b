#include "lib/replay/scope.h"

#include "lib/model/facts.h"

enum {
    CPU = 1,
    SOCKET = 2,
    DIE = 4,
    CORE = 8,
    NODE = 16,
    TID = 32,
    THREAD = 64,
    CGROUP = 128,
    CLUSTER = 256,
    CACHE = 512,
    PID = 1024
};

static const struct {
    unsigned keeps, needs;
    const char *noun, *advice;
} scopes[] = {
    [PT_SCOPE_ALL] = {0, 0, "", ""},
    [PT_SCOPE_CPU] = {CPU, CPU, "CPU", "-a or -C (perf stat: -a -A)"},
    [PT_SCOPE_CORE] = {SOCKET | DIE | CORE, SOCKET | CORE, "core",
                       "-a or -C (perf stat: --per-core)"},
    [PT_SCOPE_DIE] = {SOCKET | DIE, SOCKET | DIE, "die", "-a or -C (perf stat: --per-die)"},
    [PT_SCOPE_SOCKET] = {SOCKET, SOCKET, "socket", "-a or -C (perf stat: --per-socket)"},
    [PT_SCOPE_NODE] = {NODE, NODE, "node", "-a or -C (perf stat: --per-node)"},
    [PT_SCOPE_THREAD] = {PID | TID | THREAD, TID, "thread", "--per-thread"},
    [PT_SCOPE_CGROUP] = {CGROUP, CGROUP, "cgroup", "-G"},
    [PT_SCOPE_HOST] = {0, 0, "", ""},
    [PT_SCOPE_THREAD_NAME] = {THREAD, TID, "thread", "--per-thread"},
    [PT_SCOPE_CLUSTER] = {SOCKET | DIE | CLUSTER, SOCKET | CLUSTER, "cluster",
                          "-a or -C (perf stat: --per-cluster)"},
    [PT_SCOPE_CACHE] = {SOCKET | DIE | CACHE, SOCKET | CACHE, "cache",
                        "-a or -C (perf stat: --per-cache)"},
    [PT_SCOPE_PROCESS] = {PID | THREAD, PID, "process", "--per-process"},
    [PT_SCOPE_PROCESS_NAME] = {THREAD, PID, "process", "--per-process"},
};

static unsigned ids_of(const struct pt_place *place)
{
    return (place->cpu >= 0 ? CPU : 0) | (place->socket >= 0 ? SOCKET : 0) |
           (place->die >= 0 ? DIE : 0) | (place->core >= 0 ? CORE : 0) |
           (place->node >= 0 ? NODE : 0) | (place->tid >= 0 ? TID : 0) |
           (*place->cgroup ? CGROUP : 0) | (place->cluster >= 0 ? CLUSTER : 0) |
           (place->cache >= 0 ? CACHE : 0) | (place->pid >= 0 ? PID : 0);
}

bool pt_scope_reduce(enum pt_scope scope, struct pt_place *place)
{
    bool fits = (ids_of(place) & scopes[scope].needs) == scopes[scope].needs;
    unsigned keeps = fits ? scopes[scope].keeps : 0;
    *place = (struct pt_place){
        .cpu = keeps & CPU ? place->cpu : PT_ANY,
        .socket = keeps & SOCKET ? place->socket : PT_ANY,
        .die = keeps & DIE ? place->die : PT_ANY,
        .core = keeps & CORE ? place->core : PT_ANY,
        .node = keeps & NODE ? place->node : PT_ANY,
        .pid = keeps & PID ? place->pid : PT_ANY,
        .tid = keeps & TID ? place->tid : PT_ANY,
        .born_ns = keeps & PID ? place->born_ns : 0,
        .thread = keeps & THREAD ? place->thread : "",
        .cgroup = keeps & CGROUP ? place->cgroup : "",
        .cluster = keeps & CLUSTER ? place->cluster : PT_ANY,
        .cache_level = keeps & CACHE ? place->cache_level : PT_ANY,
        .cache = keeps & CACHE ? place->cache : PT_ANY,
        .parent = keeps & PID ? place->parent : PT_ANY,
    };
    return fits;
}

void pt_scope_label(enum pt_scope scope, const struct pt_place *place,
                    const struct pt_schema *schema, struct pt_buf *label)
{
    const struct {
        const char *prefix;
        int32_t id;
    } parts[] = {
        {"CPU", place->cpu},      {"S", place->socket},       {"-D", place->die},
        {"-CLS", place->cluster}, {"-L", place->cache_level}, {"-ID", place->cache},
        {"-C", place->core},      {"N", place->node},         {"-", pt_scope_task_id(place)}};
    const char *host = pt_fact(schema, PT_FACT_HOSTNAME);
    size_t start = label->len;
    if (scope == PT_SCOPE_HOST)
        pt_buf_puts(label, host ? host : "unknown");
    pt_buf_puts(label, place->thread);
    pt_buf_puts(label, place->cgroup);
    for (size_t i = 0; i < PT_COUNT(parts); i++)
        if (parts[i].id >= 0)
            pt_buf_printf(label, "%s%d", parts[i].prefix, parts[i].id);
    if (label->len == start)
        pt_buf_puts(label, "all");
}

struct pt_error *pt_scope_refuse(enum pt_scope scope, int32_t cache_level,
                                 const struct pt_schema *schema)
{
    unsigned ids = 0;
    int32_t last_level = 0;
    for (uint32_t i = 0; i < schema->places.len; i++) {
        struct pt_place place = pt_schema_locate(schema, i, 0);
        ids |= ids_of(&place);
        last_level = PT_MAX(last_level, place.cache_level);
    }
    const char *noun = scopes[scope].noun;
    if (cache_level && ids & CACHE)
        return pt_fail(PT_ERROR_USAGE, "no rows by L%d cache: the input %s L%d", cache_level,
                       ids & CPU ? "knows of none, and its last level is" : "was counted by",
                       last_level);
    if (ids & CPU && scopes[scope].needs & (SOCKET | NODE))
        return pt_fail(PT_ERROR_USAGE,
                       "no rows by %s: the input has counts by CPU (-A), but does not say which %s "
                       "each CPU is in",
                       noun, noun);
    const char *finest = "as a whole";
    static const enum pt_scope by_size[] = {
        PT_SCOPE_NODE, PT_SCOPE_SOCKET, PT_SCOPE_DIE,    PT_SCOPE_CACHE,   PT_SCOPE_CLUSTER,
        PT_SCOPE_CORE, PT_SCOPE_CPU,    PT_SCOPE_CGROUP, PT_SCOPE_PROCESS, PT_SCOPE_THREAD};
    for (size_t i = 0; i < PT_COUNT(by_size); i++)
        if ((ids & scopes[by_size[i]].needs) == scopes[by_size[i]].needs)
            finest = scopes[by_size[i]].noun;
    bool needs_cpus = ids & PID && scopes[scope].needs & (CPU | SOCKET | NODE);
    return pt_fail(PT_ERROR_USAGE, "no rows by %s: the input was counted %s%s; record with %s%s",
                   noun, ids ? "by " : "", finest, scopes[scope].advice,
                   needs_cpus ? ", and without --per-process or --per-thread" : "");
}
