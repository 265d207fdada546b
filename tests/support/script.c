#include "tests/support/script.h"

#include "format/tape/tape.h"
#include "lib/base/parse.h"
#include "lib/model/facts.h"

#include <stdio.h>
#include <string.h>

struct player {
    struct pt_sink *sink;
    struct pt_schema schema;
    bool started, begun, killed;
    uint32_t phase;
    PT_VEC(char *) words;
    PT_VEC(struct pt_reading) readings;
    PT_VEC(uint8_t) states;
    PT_VEC(struct pt_context_reading) context;
};

static const char *text(const struct player *p, const char *key)
{
    size_t size = strlen(key);
    PT_EACH (word, &p->words)
        if (!strncmp(*word, key, size) && (*word)[size] == '=')
            return *word + size + 1;
    return NULL;
}

static uint64_t number(const struct player *p, const char *key, int64_t otherwise)
{
    const char *value = text(p, key);
    return value ? strtoull(value, NULL, 0) : (uint64_t)otherwise;
}

static double real(const struct player *p, const char *key, double otherwise)
{
    const char *value = text(p, key);
    return value ? strtod(value, NULL) : otherwise;
}

static const char *operand(const struct player *p, size_t index)
{
    return index < p->words.len ? p->words.at[index] : "";
}

static struct pt_error *put(struct player *p, enum pt_record_kind kind, struct pt_snapshot snapshot)
{
    if (!p->begun)
        PT_TRY(p->sink->put(p->sink,
                            &(struct pt_record){.kind = PT_RECORD_BEGIN, .schema = &p->schema}));
    p->begun = kind != PT_RECORD_END;
    return p->sink->put(
        p->sink, &(struct pt_record){.kind = kind, .schema = &p->schema, .snapshot = snapshot});
}

static struct pt_error *run(struct player *p)
{
    if (p->started)
        PT_TRY(put(p, PT_RECORD_END, (struct pt_snapshot){0}));
    pt_schema_deinit(&p->schema);
    p->phase = 0;
    p->schema.run_id = number(p, "id", 0);
    p->schema.part = number(p, "part", 0);
    p->schema.flags = number(p, "flags", 0);
    p->schema.mean_runs = number(p, "mean_runs", 0);
    p->schema.epoch_ns = number(p, "epoch", 0);
    p->schema.period_ns = number(p, "period", 0);
    return NULL;
}

static struct pt_error *fact(struct player *p)
{
    struct pt_buf value = {0};
    for (size_t i = 2; i < p->words.len; i++)
        pt_buf_printf(&value, "%s%s", i > 2 ? " " : "", p->words.at[i]);
    struct pt_error *error = pt_fact_set(&p->schema, operand(p, 1), pt_buf_text(&value));
    error = pt_error_first(error, pt_buf_check(&value));
    pt_buf_deinit(&value);
    return error;
}

static struct pt_error *cpu(struct player *p)
{
    return pt_schema_set_cpu(&p->schema,
                             (struct pt_cpu){strtol(operand(p, 1), NULL, 10),
                                             number(p, "socket", 0),
                                             number(p, "die", 0),
                                             number(p, "core", 0),
                                             number(p, "node", 0),
                                             number(p, "cluster", PT_ANY),
                                             {number(p, "l1", PT_ANY), number(p, "l2", PT_ANY),
                                              number(p, "l3", PT_ANY), number(p, "l4", PT_ANY)}});
}

static struct pt_error *event(struct player *p)
{
    return pt_schema_add_event(&p->schema, (struct pt_event){.name = operand(p, 1),
                                                             .unit = text(p, "unit"),
                                                             .pmu = text(p, "pmu"),
                                                             .flags = number(p, "flags", 0),
                                                             .config = number(p, "config", 0),
                                                             .decimals = number(p, "decimals", 0),
                                                             .scale = real(p, "scale", 0),
                                                             .sources = number(p, "sources", 0),
                                                             .group = number(p, "group", 0)});
}

static struct pt_error *place(struct player *p)
{
    return pt_schema_add_place(
        &p->schema,
        (struct pt_place){number(p, "cpu", PT_ANY), number(p, "socket", PT_ANY),
                          number(p, "die", PT_ANY), number(p, "core", PT_ANY),
                          number(p, "node", PT_ANY), number(p, "cpus", 0), number(p, "pid", PT_ANY),
                          number(p, "tid", PT_ANY), number(p, "born", 0), text(p, "thread"),
                          text(p, "cgroup"), PT_ANY, PT_ANY, PT_ANY, number(p, "parent", PT_ANY)});
}

static struct pt_error *series(struct player *p)
{
    PT_TRY(pt_schema_add_series(&p->schema, strtoul(operand(p, 1), NULL, 10),
                                strtoul(operand(p, 2), NULL, 10)));
    p->schema.series.at[p->schema.series.len - 1].spread = real(p, "spread", -1);
    return NULL;
}

static struct pt_error *context(struct player *p)
{
    return pt_schema_add_context(
        &p->schema, (struct pt_context_series){operand(p, 1), text(p, "unit"), text(p, "cgroup"),
                                               number(p, "flags", 0), number(p, "decimals", 0)});
}

static struct pt_context_reading context_reading(char *at)
{
    if (*at == '-' || *at == '?')
        return pt_context_value(0, *at == '?' ? PT_CONTEXT_UNSUPPORTED : 0);
    uint64_t value = strtoull(at, &at, 0), f[4] = {PT_CONTEXT_READ, value, value, value};
    for (size_t k = 0; k < 4 && *at == ','; k++)
        f[k] = strtoull(at + 1, &at, 0);
    return (struct pt_context_reading){value, f[2], f[3], f[1], (uint8_t)f[0]};
}

static struct pt_error *grid(struct player *p)
{
    struct pt_schema *schema = &p->schema;
    if (!schema->places.len)
        PT_TRY(pt_schema_add_place(schema, PT_PLACE_ANYWHERE));
    uint32_t first = schema->series.len ? schema->series.at[schema->series.len - 1].place + 1 : 0;
    for (uint32_t where = first; where < schema->places.len; where++)
        for (uint32_t what = 0; what < schema->events.len; what++)
            if (!(schema->events.at[what].flags & PT_EVENT_NOT_SUPPORTED))
                PT_TRY(pt_schema_add_series(schema, what, where));
    return NULL;
}

static struct pt_error *phase(struct player *p)
{
    return pt_schema_phase(&p->schema, operand(p, 1), &p->phase);
}

static struct pt_error *snap(struct player *p)
{
    struct pt_snapshot snapshot = {.flags = number(p, "flags", 0), .phase = p->phase};
    if (!pt_parse_fixed(operand(p, 1), strlen(operand(p, 1)), 9, &snapshot.time_ns))
        return pt_fail(PT_ERROR_USAGE, "snap needs a time");
    p->readings.len = p->states.len = p->context.len = 0;
    size_t i = 2 + !!text(p, "flags");
    for (; i < p->words.len && *p->words.at[i] != '|'; i++) {
        char *at = p->words.at[i];
        uint64_t f[4] = {0, snapshot.time_ns, snapshot.time_ns, PT_LOADED};
        if (*at == '-' || *at == '?')
            f[3] = *at == '?' ? PT_INCOMPLETE : 0;
        else
            for (size_t k = 0; k < 4 && *at; k++, at += *at == ',')
                f[k] = strtoull(at, &at, 0);
        PT_TRY(pt_vec_push(&p->readings, (struct pt_reading){f[0], f[1], f[2]}));
        PT_TRY(pt_vec_push(&p->states, (uint8_t)f[3]));
    }
    while (++i < p->words.len)
        PT_TRY(pt_vec_push(&p->context, context_reading(p->words.at[i])));
    snapshot.context_count = p->context.len;
    snapshot.context = p->context.at;
    snapshot.count = p->readings.len;
    snapshot.readings = p->readings.at;
    snapshot.states = p->states.at;
    return put(p, PT_RECORD_SNAPSHOT, snapshot);
}

static struct pt_error *incident(struct player *p)
{
    struct pt_incident row = {.kind = strtoul(operand(p, 1), NULL, 10),
                              .cpu = number(p, "cpu", PT_ANY),
                              .count = number(p, "count", 0)};
    if (!pt_parse_fixed(operand(p, 2), strlen(operand(p, 2)), 9, &row.start_ns) ||
        !pt_parse_fixed(operand(p, 3), strlen(operand(p, 3)), 9, &row.end_ns))
        return pt_fail(PT_ERROR_USAGE, "incident needs a start and an end");
    uint64_t index = number(p, "index", -1);
    if (index >= p->schema.incidents.len)
        return pt_schema_add_incident(&p->schema, row);
    p->schema.incidents.at[index] = row;
    p->schema.revision++;
    return NULL;
}

static struct pt_error *flush(struct player *p)
{
    p->killed = !strcmp(operand(p, 0), "kill");
    return pt_tape_flush(p->sink);
}

static void unescape(char *word)
{
    char *out = word;
    for (; *word; word++) {
        bool escape = word[0] == '%' && strspn(word + 1, "0123456789abcdefABCDEF") >= 2;
        *out++ = escape ? (char)strtol((char[]){word[1], word[2], 0}, NULL, 16) : *word;
        word += escape ? 2 : 0;
    }
    *out = '\0';
}

static struct pt_error *play_line(struct player *p, char *line)
{
    static const struct {
        const char *name;
        struct pt_error *(*play)(struct player *);
    } commands[] = {{"run", run},        {"fact", fact},   {"cpu", cpu},
                    {"event", event},    {"place", place}, {"series", series},
                    {"grid", grid},      {"phase", phase}, {"snap", snap},
                    {"flush", flush},    {"kill", flush},  {"incident", incident},
                    {"context", context}};
    p->words.len = 0;
    for (char *word, *rest = line; (word = strtok_r(rest, " ", &rest));) {
        unescape(word);
        PT_TRY(pt_vec_push(&p->words, word));
    }
    for (size_t i = 0; i < PT_COUNT(commands); i++) {
        if (!strcmp(operand(p, 0), commands[i].name)) {
            struct pt_error *error = commands[i].play(p);
            p->started = true;
            return error;
        }
    }
    return p->words.len ? pt_fail(PT_ERROR_USAGE, "unknown command %s", operand(p, 0)) : NULL;
}

struct pt_error *script_play(const char *script, struct pt_sink *sink)
{
    struct player p = {.sink = sink};
    char *copy = strdup(script);
    struct pt_error *error = copy ? NULL : pt_fail_memory();
    for (char *line, *rest = copy; !error && !p.killed && (line = strtok_r(rest, "\n", &rest));)
        error = play_line(&p, line);
    if (!error && !p.killed)
        error = put(&p, PT_RECORD_END, (struct pt_snapshot){0});
    if (!error && !p.killed)
        error = sink->put(sink, &(struct pt_record){0});
    pt_schema_deinit(&p.schema);
    pt_vec_deinit(&p.words);
    pt_vec_deinit(&p.readings);
    pt_vec_deinit(&p.states);
    pt_vec_deinit(&p.context);
    free(copy);
    return error;
}
