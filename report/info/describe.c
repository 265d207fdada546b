#include "report/info/describe.h"

#include "lib/base/parse.h"
#include "lib/model/facts.h"
#include "lib/model/topology.h"

#include <string.h>
#include <time.h>

enum fact_kind {
    TEXT,
    NUMBER,
};

/* In the order they are shown. */
static const struct {
    const char *key;
    enum fact_kind kind;
} known_facts[] = {
    {PT_FACT_COMMAND, TEXT},
    {PT_FACT_PROGRAM, TEXT},
    {PT_FACT_BUILD_ID, TEXT},
    {PT_FACT_TARGET, TEXT},
    {PT_FACT_CASE, TEXT},
    {PT_FACT_CASE_NUMBER, NUMBER},
    {PT_FACT_ROUND, NUMBER},
    {PT_FACT_PLANNED_ROUNDS, NUMBER},
    {PT_FACT_GATES, TEXT},
    {PT_FACT_FORMULAS, TEXT},
    {PT_FACT_IGNORE_FAILURE, NUMBER},
    {PT_FACT_EXIT_STATUS, NUMBER},
    {PT_FACT_STOPPED_BY, TEXT},
    {PT_FACT_INTERRUPTED, NUMBER},
    {PT_FACT_USER_NS, NUMBER},
    {PT_FACT_SYSTEM_NS, NUMBER},
    {PT_FACT_MAX_RSS_KIB, NUMBER},
    {PT_FACT_ELAPSED_SPREAD, NUMBER},
    {PT_FACT_HOSTNAME, TEXT},
    {PT_FACT_KERNEL, TEXT},
    {PT_FACT_ARCH, TEXT},
    {PT_FACT_CPU_MODEL, TEXT},
    {PT_FACT_CPU_ID, TEXT},
    {PT_FACT_CPUS_ONLINE, NUMBER},
    {PT_FACT_CPUS_PRESENT, NUMBER},
    {PT_FACT_TSC_HZ, NUMBER},
    {PT_FACT_SLOTS, NUMBER},
    {PT_FACT_HAS_PMEM, NUMBER},
    {PT_FACT_GOVERNOR, TEXT},
    {PT_FACT_SMT, TEXT},
    {PT_FACT_VIRTUALISATION, TEXT},
    {PT_FACT_NMI_WATCHDOG, TEXT},
    {PT_FACT_PARANOID, NUMBER},
    {PT_FACT_MEMORY_KIB, NUMBER},
    {PT_FACT_TRANSPARENT_HUGE_PAGES, TEXT},
    {PT_FACT_HUGE_PAGES_KIB, NUMBER},
    {PT_FACT_MITIGATIONS, TEXT},
    {PT_FACT_KERNEL_COMMAND_LINE, TEXT},
    {PT_FACT_DISTRIBUTION, TEXT},
    {PT_FACT_CPU_LIMIT, TEXT},
    {PT_FACT_MEMORY_LIMIT, NUMBER},
    {PT_FACT_RECORDER, TEXT},
    {PT_FACT_RECORDER_COMMAND, TEXT},
    {PT_FACT_IMPORTED_FROM, TEXT},
    {PT_FACT_REDACTED, TEXT},
    {PT_FACT_CUT, TEXT},
    {PT_FACT_MISSED_TICKS, NUMBER},
    {PT_FACT_SAMPLED_TICKS, NUMBER},
    {PT_FACT_RECORDER_CPU_NS, NUMBER},
    {PT_FACT_READ_SKEW_NS, NUMBER},
};

static void describe_known(struct properties *run, const char *key, enum fact_kind kind,
                           const char *text)
{
    uint64_t number;
    bool negative = *text == '-';
    if (kind == TEXT || !pt_parse_u64(text + negative, &number))
        properties_list(run, key, "%s", text);
    else if (negative)
        properties_set(run, key, value_real(-(double)number));
    else if (pt_fact_is_summed(key))
        properties_add(run, key, number);
    else
        properties_set(run, key, value_count(number));
}

static bool is_known(const char *key)
{
    for (size_t i = 0; i < PT_COUNT(known_facts); i++)
        if (!strcmp(key, known_facts[i].key))
            return true;
    return false;
}

static void describe_facts(struct properties *run, const struct pt_schema *schema,
                           struct pt_buf *name)
{
    for (size_t i = 0; i < PT_COUNT(known_facts); i++)
        PT_EACH (fact, &schema->facts)
            if (!strcmp(fact->key, known_facts[i].key))
                describe_known(run, fact->key, known_facts[i].kind, fact->value);
    /* The prefix keeps a stranger's file from passing off a fact as one of our own rows. */
    PT_EACH (fact, &schema->facts) {
        if (is_known(fact->key))
            continue;
        bool note = !strncmp(fact->key, PT_FACT_NOTE, strlen(PT_FACT_NOTE));
        name->len = 0;
        pt_buf_printf(name, "%s%s", note ? "" : "fact.", fact->key);
        if (*fact->value)
            properties_list(run, pt_buf_text(name), "%s", fact->value);
        else
            properties_set(run, pt_buf_text(name), (struct value){0});
    }
}

static void describe_times(struct properties *run, const struct pt_schema *schema)
{
    char text[64];
    struct tm utc;
    if (schema->epoch_ns && gmtime_r(&(time_t){(time_t)(schema->epoch_ns / PT_SECOND)}, &utc) &&
        strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", &utc))
        properties_set(run, "started", value_text(text));
    if (schema->period_ns)
        properties_set(run, "period_ms", value_fixed(schema->period_ns, 6));
    if (schema->flags & PT_SCHEMA_MEAN)
        properties_set(run, "mean_of_runs",
                       schema->mean_runs ? value_count(schema->mean_runs) : value_text("unknown"));
}

static void describe_topology(struct properties *run, const struct pt_schema *schema)
{
    static const char *const names[] = {"sockets", "dies", "cores", "numa_nodes"};
    struct pt_topology has;
    properties_succeeds(run, pt_topology_count(schema, &has));
    const size_t counts[] = {has.sockets, has.dies, has.cores, has.nodes};
    for (size_t i = 0; i < PT_COUNT(names); i++)
        if (counts[i])
            properties_set(run, names[i], value_count(counts[i]));
}

static void describe_event(struct properties *run, const struct pt_event *event, bool full)
{
    properties_list(run, event->flags & PT_EVENT_NOT_SUPPORTED ? "not_supported" : "events", "%s",
                    event->name);
    if (full && *event->unit)
        properties_list(run, "units", "%s (%s)", event->name, event->unit);
    if (full && *event->pmu)
        properties_list(run, "pmus", "%s", event->pmu);
    if (full && (event->config1 || event->config2))
        properties_list(run, "encodings", "%s (%u:%#llx:%#llx:%#llx)", event->name, event->type,
                        (unsigned long long)event->config, (unsigned long long)event->config1,
                        (unsigned long long)event->config2);
    else if (full && event->flags & PT_EVENT_HAS_ATTR)
        properties_list(run, "encodings", "%s (%u:%#llx)", event->name, event->type,
                        (unsigned long long)event->config);
}

static void describe_cpus(struct properties *run, const struct pt_schema *schema,
                          struct pt_buf *text)
{
    pt_ints cpus = {0};
    bool fits = properties_succeeds(run, pt_vec_reserve(&cpus, schema->series.len));
    for (size_t i = 0; fits && i < schema->series.len; i++) {
        int cpu = schema->places.at[schema->series.at[i].place].cpu;
        if (cpu >= 0)
            cpus.at[cpus.len++] = cpu;
    }
    if (cpus.len) {
        pt_list_sort(&cpus);
        text->len = 0;
        pt_print_list(text, &cpus);
        properties_list(run, "cpus_counted", "%s", pt_buf_text(text));
    }
    pt_vec_deinit(&cpus);
}

static void describe_names(struct properties *run, const struct pt_schema *schema,
                           struct pt_buf *name)
{
    /* Every name is shown, but thousands of ids would be too much to paste. */
    enum {
        MOST_BYTES_WITH_IDS = 2000
    };
    PT_EACH (place, &schema->places) {
        bool process = place->pid >= 0 && place->tid < 0;
        const char *key = process ? "processes" : "threads";
        struct value so_far = properties_get(run, key);
        bool ids = so_far.kind != VALUE_TEXT ||
                   strnlen(so_far.text, MOST_BYTES_WITH_IDS) < MOST_BYTES_WITH_IDS;
        if (ids && (process || place->tid >= 0))
            properties_list(run, key, "%s-%d", place->thread, process ? place->pid : place->tid);
        else
            properties_list(run, key, "%s", place->thread);
        if (ids && place->pid >= 0)
            properties_list(run, "pids", "%d", place->pid);
        else if (place->pid >= 0)
            properties_list(run, "pids", "...");
        properties_list(run, "cgroups", "%s", place->cgroup);
    }
    PT_EACH (phase, &schema->phases)
        properties_list(run, "phases", "%s", *phase);
    PT_EACH (formula, &schema->formulas) {
        const char *parts[][2] = {{"", formula->expression},    {"threshold ", formula->threshold},
                                  {"unit ", formula->unit},     {"PMU ", formula->pmu},
                                  {"groups ", formula->groups}, {"under ", formula->parent},
                                  {"", formula->description}};
        name->len = 0;
        pt_buf_printf(name, "metric.%s", formula->name);
        for (size_t i = 0; i < PT_COUNT(parts); i++)
            if (*parts[i][1])
                properties_list(run, pt_buf_text(name), "%s%s", parts[i][0], parts[i][1]);
    }
    PT_EACH (map, &schema->maps)
        properties_list(run, "mappings", *map->build_id ? "%s (build id %s)" : "%s", map->path,
                        map->build_id);
    PT_EACH (symbol, &schema->symbols)
        properties_list(run, "symbols", "%s", symbol->name);
}

static void describe_incident(struct properties *run, const struct pt_incident *incident)
{
    double start = (double)incident->start_ns / PT_SECOND,
           end = (double)incident->end_ns / PT_SECOND;
    if (incident->kind == PT_INCIDENT_DAMAGE && end > start)
        properties_list(run, "lost_to_damage", "%.3f to %.3f s", start, end);
    else if (incident->kind == PT_INCIDENT_DAMAGE)
        properties_list(run, "lost_to_damage", "at %.3f s", start);
    else if (incident->kind == PT_INCIDENT_UNFINISHED)
        properties_list(run, "stopped_early", "at %.3f s", start);
    else if (incident->kind == PT_INCIDENT_OFFLINE && end > start)
        properties_list(run, "offline", "CPU%d from %.3f to %.3f s", incident->cpu, start, end);
    else if (incident->kind == PT_INCIDENT_OFFLINE)
        properties_list(run, "offline", "CPU%d from %.3f s", incident->cpu, start);
    else if (incident->kind == PT_INCIDENT_LOST_THREADS)
        properties_add(run, "lost_thread_records", incident->count);
    else if (incident->kind == PT_INCIDENT_LOST_SAMPLES)
        properties_add(run, "lost_samples", incident->count);
    else if (pt_incident_reason(incident->kind) && incident->end_ns == UINT64_MAX)
        properties_list(run, "counts_missing", "from %.3f s: %s", start,
                        pt_incident_reason(incident->kind));
    else if (pt_incident_reason(incident->kind))
        properties_list(run, "counts_missing", "%.3f to %.3f s: %s", start, end,
                        pt_incident_reason(incident->kind));
}

void describe_segment(struct properties *run, const struct pt_schema *schema, bool full)
{
    struct pt_buf scratch = {0};
    describe_times(run, schema);
    describe_facts(run, schema, &scratch);
    describe_topology(run, schema);
    describe_cpus(run, schema, &scratch);
    PT_EACH (event, &schema->events)
        if (!(event->flags & PT_EVENT_OF_PROCESS))
            describe_event(run, event, full);
    PT_EACH (series, &schema->context) {
        if (full)
            properties_list(run, "context", "%s", series->name);
        if (full && *series->cgroup)
            properties_list(run, "cgroups", "%s", series->cgroup);
    }
    if (full)
        describe_names(run, schema, &scratch);
    PT_EACH (incident, &schema->incidents)
        describe_incident(run, incident);
    run->failed |= scratch.failed;
    pt_buf_deinit(&scratch);
}
