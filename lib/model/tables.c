#include "lib/model/tables.h"

#include <string.h>

typedef PT_VEC(char) any_vec;

#define FIELD(row, member)                                                                           \
    {                                                                                                \
        _Generic(((struct row *)0)->member, uint32_t: PT_FIELD_U32, int32_t: PT_FIELD_I32,         \
                 uint64_t: PT_FIELD_U64, double: PT_FIELD_REAL, const char *: PT_FIELD_TEXT),      \
            offsetof(struct row, member) \
    }
#define TABLE(member, most)                                                                        \
    .noun = #member, .offset = offsetof(struct pt_schema, member),                                 \
    .row_size = sizeof *((struct pt_schema *)0)->member.at, .most_rows = (most)

static const struct pt_table tables[PT_TABLE_COUNT] = {
    {TABLE(facts, PT_MOST_FACTS), {FIELD(pt_fact, key), FIELD(pt_fact, value)}},
    {TABLE(cpus, PT_MOST_CPUS),
     {FIELD(pt_cpu, number), FIELD(pt_cpu, socket), FIELD(pt_cpu, die), FIELD(pt_cpu, core),
      FIELD(pt_cpu, node), FIELD(pt_cpu, cluster), FIELD(pt_cpu, caches[0]),
      FIELD(pt_cpu, caches[1]), FIELD(pt_cpu, caches[2]), FIELD(pt_cpu, caches[3])}},
    {TABLE(events, PT_MOST_EVENTS),
     {FIELD(pt_event, name), FIELD(pt_event, unit), FIELD(pt_event, pmu), FIELD(pt_event, flags),
      FIELD(pt_event, decimals), FIELD(pt_event, scale), FIELD(pt_event, sources),
      FIELD(pt_event, group), FIELD(pt_event, type), FIELD(pt_event, config),
      FIELD(pt_event, config1), FIELD(pt_event, config2)}},
    {TABLE(places, PT_MOST_PLACES),
     {FIELD(pt_place, cpu), FIELD(pt_place, socket), FIELD(pt_place, die), FIELD(pt_place, core),
      FIELD(pt_place, node), FIELD(pt_place, cpu_count), FIELD(pt_place, pid), FIELD(pt_place, tid),
      FIELD(pt_place, born_ns), FIELD(pt_place, thread), FIELD(pt_place, cgroup),
      FIELD(pt_place, cluster), FIELD(pt_place, cache_level), FIELD(pt_place, cache),
      FIELD(pt_place, parent)}},
    {TABLE(series, PT_MOST_SERIES),
     {FIELD(pt_series, event), FIELD(pt_series, place), FIELD(pt_series, spread)}},
    {TABLE(phases, PT_MOST_PHASES), {{PT_FIELD_TEXT, 0}}},
    {TABLE(incidents, PT_MOST_INCIDENTS),
     {FIELD(pt_incident, kind), FIELD(pt_incident, cpu), FIELD(pt_incident, start_ns),
      FIELD(pt_incident, end_ns), FIELD(pt_incident, count)}},
    {TABLE(formulas, PT_MOST_FORMULAS),
     {FIELD(pt_formula, name), FIELD(pt_formula, expression), FIELD(pt_formula, threshold),
      FIELD(pt_formula, unit), FIELD(pt_formula, pmu), FIELD(pt_formula, description),
      FIELD(pt_formula, groups), FIELD(pt_formula, parent), FIELD(pt_formula, scale),
      FIELD(pt_formula, flags)}},
    {TABLE(maps, PT_MOST_MAPS),
     {FIELD(pt_map, space), FIELD(pt_map, flags), FIELD(pt_map, start), FIELD(pt_map, size),
      FIELD(pt_map, offset), FIELD(pt_map, device), FIELD(pt_map, inode), FIELD(pt_map, path),
      FIELD(pt_map, build_id)}},
    {TABLE(symbols, PT_MOST_SYMBOLS),
     {FIELD(pt_symbol, map), FIELD(pt_symbol, start), FIELD(pt_symbol, size),
      FIELD(pt_symbol, name)}},
    {TABLE(context, PT_MOST_CONTEXT),
     {FIELD(pt_context_series, name), FIELD(pt_context_series, unit),
      FIELD(pt_context_series, cgroup), FIELD(pt_context_series, flags),
      FIELD(pt_context_series, decimals)}},
};

const struct pt_table *pt_table(enum pt_table_id id)
{
    return &tables[id];
}

/* Copied in and out, because the vectors have different types. */
static any_vec vec_of(const struct pt_schema *schema, enum pt_table_id id)
{
    any_vec vec;
    memcpy(&vec, (const char *)schema + tables[id].offset, sizeof vec);
    return vec;
}

size_t pt_table_length(const struct pt_schema *schema, enum pt_table_id id)
{
    return vec_of(schema, id).len;
}

void *pt_table_row(const struct pt_schema *schema, enum pt_table_id id, size_t index)
{
    char *rows = vec_of(schema, id).at;
    return index ? rows + index * tables[id].row_size : rows;
}

struct pt_error *pt_table_resize(struct pt_schema *schema, enum pt_table_id id, size_t length)
{
    const struct pt_table *table = &tables[id];
    if (length > table->most_rows)
        return pt_fail(PT_ERROR_LIMIT, "more than %zu %s, which is the limit", table->most_rows,
                       table->noun);
    any_vec vec = vec_of(schema, id);
    PT_TRY(pt_vec_resize_raw(&vec.at, &vec.len, &vec.cap, length, table->row_size));
    memcpy((char *)schema + table->offset, &vec, sizeof vec);
    schema->revision++;
    return NULL;
}

struct pt_error *pt_table_append(struct pt_schema *schema, enum pt_table_id id, const void *row)
{
    size_t index = pt_table_length(schema, id);
    PT_TRY(pt_table_resize(schema, id, index + 1));
    char *copy = memcpy(pt_table_row(schema, id, index), row, tables[id].row_size);
    for (const struct pt_field *field = tables[id].fields; field->type; field++) {
        if (field->type != PT_FIELD_TEXT)
            continue;
        const char **text = (const char **)(copy + field->offset);
        struct pt_error *error = pt_schema_set_text(schema, text, *text);
        if (error)
            return pt_error_first(error, pt_table_resize(schema, id, index));
    }
    return NULL;
}
