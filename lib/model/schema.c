#include "lib/model/schema.h"

#include "lib/base/number.h"
#include "lib/model/tables.h"

#include <string.h>

void pt_schema_deinit(struct pt_schema *schema)
{
    for (int id = 0; id < PT_TABLE_COUNT; id++)
        free(pt_table_row(schema, id, 0));
    pt_keys_deinit(&schema->strings);
    pt_keys_deinit(&schema->phase_names);
    pt_vec_deinit(&schema->phase_of_name);
    *schema = (struct pt_schema){.revision = schema->revision + 1};
}

struct pt_error *pt_schema_copy(struct pt_schema *to, const struct pt_schema *from)
{
    pt_schema_deinit(to);
    memcpy(to, from, offsetof(struct pt_schema, facts));
    for (int id = 0; id < PT_TABLE_COUNT; id++)
        for (size_t i = 0; i < pt_table_length(from, id); i++)
            PT_TRY(pt_table_append(to, id, pt_table_row(from, id, i)));
    return NULL;
}

struct pt_error *pt_schema_set_text(struct pt_schema *schema, const char **field, const char *text)
{
    schema->revision++;
    if (!text || !*text) {
        *field = "";
        return NULL;
    }
    uint32_t number;
    PT_TRY(pt_keys_add(&schema->strings, text, strnlen(text, PT_MOST_STRING_BYTES), &number));
    *field = schema->strings.list.at[number].bytes;
    return NULL;
}

struct pt_error *pt_schema_add_event(struct pt_schema *schema, struct pt_event event)
{
    return pt_table_append(schema, PT_TABLE_EVENTS, &event);
}

struct pt_error *pt_schema_add_place(struct pt_schema *schema, struct pt_place place)
{
    return pt_table_append(schema, PT_TABLE_PLACES, &place);
}

struct pt_error *pt_schema_add_series(struct pt_schema *schema, uint32_t event, uint32_t place)
{
    return pt_table_append(schema, PT_TABLE_SERIES, &(struct pt_series){event, place, -1});
}

struct pt_error *pt_schema_add_incident(struct pt_schema *schema, struct pt_incident incident)
{
    return pt_table_append(schema, PT_TABLE_INCIDENTS, &incident);
}

struct pt_error *pt_schema_add_formula(struct pt_schema *schema, struct pt_formula formula)
{
    return pt_table_append(schema, PT_TABLE_FORMULAS, &formula);
}

struct pt_error *pt_schema_add_map(struct pt_schema *schema, struct pt_map map)
{
    return pt_table_append(schema, PT_TABLE_MAPS, &map);
}

struct pt_error *pt_schema_add_symbol(struct pt_schema *schema, struct pt_symbol symbol)
{
    return pt_table_append(schema, PT_TABLE_SYMBOLS, &symbol);
}

struct pt_error *pt_schema_add_context(struct pt_schema *schema, struct pt_context_series series)
{
    return pt_table_append(schema, PT_TABLE_CONTEXT, &series);
}

static size_t cpu_position(const struct pt_schema *schema, int32_t number)
{
    size_t low = 0, high = schema->cpus.len;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (schema->cpus.at[middle].number < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct pt_cpu *pt_schema_cpu(const struct pt_schema *schema, int32_t number)
{
    size_t i = cpu_position(schema, number);
    return i < schema->cpus.len && schema->cpus.at[i].number == number ? &schema->cpus.at[i] : NULL;
}

struct pt_error *pt_schema_set_cpu(struct pt_schema *schema, struct pt_cpu cpu)
{
    size_t i = cpu_position(schema, cpu.number), count = schema->cpus.len;
    if (!pt_schema_cpu(schema, cpu.number)) {
        PT_TRY(pt_table_resize(schema, PT_TABLE_CPUS, count + 1));
        memmove(&schema->cpus.at[i + 1], &schema->cpus.at[i], (count - i) * sizeof cpu);
    }
    schema->cpus.at[i] = cpu;
    schema->revision++;
    return NULL;
}

struct pt_place pt_schema_locate(const struct pt_schema *schema, uint32_t place,
                                 int32_t cache_level)
{
    struct pt_place located = schema->places.at[place];
    const struct pt_cpu *cpu = located.cpu < 0 ? NULL : pt_schema_cpu(schema, located.cpu);
    if (cpu) {
        located.socket = cpu->socket;
        located.die = cpu->die;
        located.core = cpu->core;
        located.node = cpu->node;
        located.cluster = cpu->cluster;
    }
    for (int32_t level = 1; cpu && level <= PT_CACHE_LEVELS; level++) {
        if (cpu->caches[level - 1] >= 0 && (!cache_level || level == cache_level)) {
            located.cache_level = level;
            located.cache = cpu->caches[level - 1];
        }
    }
    if (cache_level && located.cache_level != cache_level)
        located.cache_level = located.cache = PT_ANY;
    return located;
}

static struct pt_error *index_phases(struct pt_schema *schema)
{
    for (; schema->phases_indexed < schema->phases.len; schema->phases_indexed++) {
        const char *name = schema->phases.at[schema->phases_indexed];
        uint32_t number;
        PT_TRY(pt_keys_intern(&schema->phase_names, &name, &number));
        PT_TRY(pt_vec_resize(&schema->phase_of_name, schema->phase_names.list.len));
        schema->phase_of_name.at[number] = (uint32_t)schema->phases_indexed + 1;
    }
    return NULL;
}

struct pt_error *pt_schema_phase(struct pt_schema *schema, const char *name, uint32_t *phase)
{
    PT_TRY(index_phases(schema));
    uint32_t number = pt_keys_find(&schema->phase_names, name, strlen(name));
    if (number != PT_NONE) {
        *phase = schema->phase_of_name.at[number];
        return NULL;
    }
    PT_TRY(pt_table_append(schema, PT_TABLE_PHASES, &name));
    *phase = (uint32_t)schema->phases.len;
    return NULL;
}

void pt_event_set_multiplier(struct pt_event *event, double multiplier)
{
    for (unsigned decimals = 0; decimals <= PT_MOST_DECIMALS; decimals++) {
        if (multiplier == 1 / (double)pt_power_of_ten(decimals)) {
            event->scale = 0;
            event->decimals = decimals;
            return;
        }
    }
    event->scale = multiplier;
    event->decimals = 0;
}

double pt_event_value(const struct pt_event *event, pt_u128 count)
{
    double value = count >> 63 ? (double)count : (double)(int64_t)count;
    if (event->decimals)
        value /= (double)pt_power_of_ten(event->decimals);
    return event->scale != 0 ? value * event->scale : value;
}
