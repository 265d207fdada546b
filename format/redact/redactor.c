/*
 * The sink that redacts. It keeps a redacted copy of the schema, which it rebuilds whenever the
 * original changes. Every structure is filled field by field and none is copied whole, so that a
 * new field cannot leak by default.
 */
#include "format/redact/cgroup_aliases.h"
#include "format/redact/public.h"
#include "lib/model/facts.h"
#include "lib/model/tables.h"

#include <string.h>

struct redactor {
    struct pt_sink sink;
    struct pt_sink *next;
    struct pt_redact_key key;
    const struct pt_redact_request *request;
    struct pt_schema schema;
    uint64_t revision; /* of the schema that `schema` was made from */
    struct pt_cgroup_aliases cgroups;
    PT_VEC(struct pt_sample) samples;
};

#define ALIAS(kind, text) pt_alias(&redactor->key, kind, text, (char[PT_ALIAS_BYTES]){0})

/* Of "cgroup a,b and CPU 1", all but the names stays. Any other is unknown, and is left out. */
static struct pt_error *add_private_target(struct redactor *redactor, const char *target)
{
    static const char kind[] = "cgroup ";
    if (strncmp(target, kind, strlen(kind)) != 0)
        return NULL;
    const char *names = target + strlen(kind), *cpus = strstr(names, " and CPU");
    cpus = cpus && pt_public_target(cpus + 1) ? cpus : "";
    struct pt_buf text = {0};
    pt_buf_add(&text, names, strlen(names) - strlen(cpus));
    const char *alias = ALIAS("cgroup", pt_buf_text(&text));
    text.len = 0;
    pt_buf_printf(&text, "%s%s%s", kind, alias, cpus);
    const char *words = pt_buf_text(&text);
    struct pt_error *error = pt_buf_check(&text);
    if (!error)
        error = pt_fact_set(&redactor->schema, PT_FACT_TARGET, words);
    pt_buf_deinit(&text);
    return error;
}

static struct pt_error *add_facts(struct redactor *redactor, const struct pt_schema *from)
{
    struct pt_schema *to = &redactor->schema;
    PT_EACH (fact, &from->facts) {
        /* Replay tells hosts, commands and cases apart, so these need a stand-in. */
        if (!strcmp(fact->key, PT_FACT_HOSTNAME))
            PT_TRY(pt_fact_set(to, fact->key, ALIAS("host", fact->value)));
        else if (!strcmp(fact->key, PT_FACT_COMMAND))
            PT_TRY(pt_fact_set(to, fact->key, ALIAS("command", fact->value)));
        else if (!strcmp(fact->key, PT_FACT_CASE))
            PT_TRY(pt_fact_set(to, fact->key, ALIAS("case", fact->value)));
        else if (pt_public_fact(fact) || pt_redact_keeps_note(redactor->request, fact->key))
            PT_TRY(pt_fact_set(to, fact->key, fact->value));
        else if (!strcmp(fact->key, PT_FACT_TARGET))
            PT_TRY(add_private_target(redactor, fact->value));
    }
    return pt_fact_set(to, PT_FACT_REDACTED, "yes");
}

static struct pt_error *add_event(struct redactor *redactor, const struct pt_event *from)
{
    bool named = pt_public_event(from->name);
    /* Breakpoints and probes keep their addresses in `config1` and `config2`. */
    bool encoded = named && !from->config1 && !from->config2;
    return pt_schema_add_event(
        &redactor->schema,
        (struct pt_event){.name = named ? from->name : ALIAS("event", from->name),
                          .unit = pt_public_unit(from->unit) ? from->unit : "",
                          .pmu = pt_public_word(from->pmu) ? from->pmu : "",
                          .flags = encoded ? from->flags : from->flags & ~PT_EVENT_HAS_ATTR,
                          .decimals = from->decimals,
                          .scale = from->scale,
                          .sources = from->sources,
                          .group = from->group,
                          .type = encoded ? from->type : 0,
                          .config = encoded ? from->config : 0});
}

static struct pt_error *add_place(struct redactor *redactor, const struct pt_place *from)
{
    const char *cgroup = from->cgroup;
    PT_TRY(pt_cgroup_alias(&redactor->cgroups, &redactor->key, &cgroup));
    bool is_process = from->pid > 0 && (from->tid < 0 || from->tid == from->pid);
    bool named = pt_public_task(from) || redactor->request->threads ||
                 (redactor->request->processes && is_process);
    return pt_schema_add_place(
        &redactor->schema,
        (struct pt_place){.cpu = from->cpu,
                          .socket = from->socket,
                          .die = from->die,
                          .core = from->core,
                          .node = from->node,
                          .cpu_count = from->cpu_count,
                          .pid = from->pid,
                          .tid = from->tid,
                          .born_ns = from->born_ns,
                          .thread = named ? from->thread : ALIAS("thread", from->thread),
                          .cgroup = cgroup,
                          .cluster = from->cluster,
                          .cache_level = from->cache_level,
                          .cache = from->cache,
                          .parent = from->parent});
}

static struct pt_error *add_context(struct redactor *redactor, const struct pt_context_series *from)
{
    const char *cgroup = from->cgroup;
    PT_TRY(pt_cgroup_alias(&redactor->cgroups, &redactor->key, &cgroup));
    bool named = pt_context_is_named(from->name) && pt_public_word(from->name);
    return pt_schema_add_context(
        &redactor->schema,
        (struct pt_context_series){.name = named ? from->name : ALIAS("event", from->name),
                                   .unit = pt_public_unit(from->unit) ? from->unit : "",
                                   .cgroup = cgroup,
                                   .flags = from->flags,
                                   .decimals = from->decimals});
}

static struct pt_error *add_formula(struct redactor *redactor, const struct pt_formula *from)
{
    if (!pt_public_formula(from))
        return NULL;
    return pt_schema_add_formula(
        &redactor->schema, (struct pt_formula){.name = from->name,
                                               .expression = from->expression,
                                               .threshold = from->threshold,
                                               .unit = pt_public_unit(from->unit) ? from->unit : "",
                                               .pmu = from->pmu,
                                               .groups = from->groups,
                                               .parent = from->parent,
                                               .scale = from->scale,
                                               .flags = from->flags});
}

/* Shuffled addresses can lie anywhere, so every map spans the whole space. */
static struct pt_error *add_map(struct redactor *redactor, const struct pt_map *from)
{
    const uint64_t file[] = {from->device, from->inode};
    bool named = from->device || from->inode;
    return pt_schema_add_map(
        &redactor->schema,
        (struct pt_map){.space = from->space,
                        .flags = from->flags,
                        .size = UINT64_MAX,
                        .inode = named ? pt_keyed_hash(&redactor->key, file, sizeof file) : 0,
                        .path =
                            pt_public_path(from->path) ? from->path : ALIAS("file", from->path)});
}

static struct pt_error *add_counters(struct redactor *redactor, const struct pt_schema *from)
{
    struct pt_schema *to = &redactor->schema;
    PT_EACH (cpu, &from->cpus)
        PT_TRY(pt_schema_set_cpu(
            to, (struct pt_cpu){cpu->number,
                                cpu->socket,
                                cpu->die,
                                cpu->core,
                                cpu->node,
                                cpu->cluster,
                                {cpu->caches[0], cpu->caches[1], cpu->caches[2], cpu->caches[3]}}));
    PT_EACH (event, &from->events)
        PT_TRY(add_event(redactor, event));
    PT_EACH (place, &from->places)
        PT_TRY(add_place(redactor, place));
    PT_EACH (series, &from->series) {
        PT_TRY(pt_schema_add_series(to, series->event, series->place));
        to->series.at[to->series.len - 1].spread = series->spread;
    }
    return NULL;
}

static struct pt_error *rebuild(struct redactor *redactor, const struct pt_schema *from)
{
    struct pt_schema *to = &redactor->schema;
    pt_schema_deinit(to);
    to->run_id = from->run_id;
    to->part = from->part;
    to->flags = from->flags;
    to->mean_runs = from->mean_runs;
    to->epoch_ns = from->epoch_ns;
    to->period_ns = from->period_ns;
    pt_cgroup_aliases_deinit(&redactor->cgroups);
    PT_TRY(pt_cgroup_aliases_init(&redactor->cgroups, from));
    PT_TRY(add_facts(redactor, from));
    PT_TRY(add_counters(redactor, from));
    PT_EACH (phase, &from->phases) {
        const char *name = redactor->request->phases ? *phase : ALIAS("phase", *phase);
        PT_TRY(pt_table_append(to, PT_TABLE_PHASES, &name));
    }
    PT_EACH (incident, &from->incidents)
        PT_TRY(pt_schema_add_incident(to, (struct pt_incident){incident->kind, incident->cpu,
                                                               incident->start_ns, incident->end_ns,
                                                               incident->count}));
    PT_EACH (formula, &from->formulas)
        PT_TRY(add_formula(redactor, formula));
    PT_EACH (map, &from->maps)
        PT_TRY(add_map(redactor, map));
    PT_EACH (series, &from->context)
        PT_TRY(add_context(redactor, series));
    redactor->revision = from->revision;
    return NULL;
}

/* Shared memory goes by its offset in the file, so that its lines still meet across processes. */
static uint64_t data_address(const struct pt_schema *schema, const struct pt_sample *sample)
{
    const struct pt_map *map = sample->data_map ? &schema->maps.at[sample->data_map - 1] : NULL;
    if (!sample->address || !map || !(map->flags & PT_MAP_SHARED))
        return sample->address;
    /* A file's first byte is not "no address". */
    return (sample->address - map->start + map->offset) ^ 1ULL << 62;
}

static struct pt_error *redact_samples(struct redactor *redactor, const struct pt_record *record)
{
    PT_TRY(pt_vec_resize(&redactor->samples, record->sample_count));
    for (size_t i = 0; i < record->sample_count; i++) {
        const struct pt_sample *from = &record->samples[i];
        redactor->samples.at[i] = (struct pt_sample){
            .time_ns = from->time_ns,
            .address = pt_alias_address(&redactor->key, data_address(record->schema, from)),
            .ip = pt_alias_address(&redactor->key, from->ip),
            .data_source = from->data_source,
            .latency = from->latency,
            .cpu = from->cpu,
            .place = from->place,
            .data_map = from->data_map,
            .code_map = from->code_map};
    }
    return NULL;
}

static struct pt_error *put(struct pt_sink *sink, const struct pt_record *record)
{
    struct redactor *redactor = (struct redactor *)sink;
    struct pt_record redacted = {.kind = record->kind, .schema = &redactor->schema};
    if (record->kind == PT_RECORD_BEGIN ||
        (record->kind != PT_RECORD_NONE && record->schema->revision != redactor->revision))
        PT_TRY(rebuild(redactor, record->schema));
    if (record->kind == PT_RECORD_SNAPSHOT) {
        const struct pt_snapshot *from = &record->snapshot;
        redacted.snapshot =
            (struct pt_snapshot){from->time_ns,  from->flags,  from->phase,         from->count,
                                 from->readings, from->states, from->context_count, from->context};
    } else if (record->kind == PT_RECORD_SAMPLES) {
        PT_TRY(redact_samples(redactor, record));
        redacted.samples = redactor->samples.at;
        redacted.sample_count = record->sample_count;
    }
    return redactor->next->put(redactor->next, &redacted);
}

static void destroy(struct pt_sink *sink)
{
    struct redactor *redactor = (struct redactor *)sink;
    pt_schema_deinit(&redactor->schema);
    pt_cgroup_aliases_deinit(&redactor->cgroups);
    pt_vec_deinit(&redactor->samples);
    free(redactor);
}

struct pt_error *pt_redactor_create(const struct pt_redact_key *key,
                                    const struct pt_redact_request *request, struct pt_sink *next,
                                    struct pt_sink **sink)
{
    struct redactor *redactor = malloc(sizeof *redactor);
    if (!redactor)
        return pt_fail_memory();
    *redactor =
        (struct redactor){.sink = {put, destroy}, .next = next, .key = *key, .request = request};
    *sink = &redactor->sink;
    return NULL;
}
