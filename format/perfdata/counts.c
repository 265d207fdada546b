#include "format/perfdata/counts.h"

#include "lib/base/parse.h"

#include <string.h>

enum {
    CONFIG_INTERVAL_MS = 1,
    THREAD_ENTRY_BYTES = 8 + PT_COMM_BYTES,
};

void pt_perf_counts_deinit(struct pt_perf_counts *counts)
{
    pt_vec_deinit(&counts->threads);
    pt_vec_deinit(&counts->cpus);
    pt_vec_deinit(&counts->events);
    pt_vec_deinit(&counts->first_attrs);
    pt_vec_deinit(&counts->places);
    pt_vec_deinit(&counts->counters);
    pt_vec_deinit(&counts->readings);
    pt_vec_deinit(&counts->states);
    pt_keys_deinit(&counts->names);
    pt_keys_deinit(&counts->place_keys);
    pt_keys_deinit(&counts->series_keys);
}

static struct pt_error *read_threads(struct pt_perf_counts *counts, struct pt_cursor *in)
{
    uint64_t count = pt_cursor_le(in, 8);
    in->failed |= count > in->left / THREAD_ENTRY_BYTES;
    PT_TRY(pt_vec_resize(&counts->threads, in->failed ? 0 : count));
    PT_EACH (thread, &counts->threads) {
        thread->tid = (int32_t)pt_cursor_le(in, 8);
        for (size_t i = 0; i < PT_COMM_BYTES; i++)
            thread->name[i] = (char)pt_cursor_le(in, 1);
    }
    return NULL;
}

/*
 * The aggregation mode, whose numbers changed between versions, is not needed: the records are
 * never aggregated.
 */
static void read_config(struct pt_schema *schema, struct pt_cursor *in)
{
    for (uint64_t left = pt_cursor_le(in, 8); left && !in->failed; left--) {
        uint64_t tag = pt_cursor_le(in, 8), value = pt_cursor_le(in, 8);
        if (tag == CONFIG_INTERVAL_MS)
            schema->period_ns = (uint32_t)value * PT_MS;
    }
    schema->revision++;
}

/* perf opens an uncore event once for each instance of its PMU, and prints their sum. */
static bool are_instances(const struct pt_perf_attr *a, const struct pt_perf_attr *b)
{
    return a->attr.type != b->attr.type && PT_MIN(a->attr.type, b->attr.type) >= PERF_TYPE_MAX &&
           a->id_count && b->id_count && a->scale == b->scale;
}

static struct pt_error *merge(struct pt_schema *schema, struct pt_event *event)
{
    char family[128] = "";
    size_t size = strlen(event->pmu);
    while (size && strchr("0123456789", event->pmu[size - 1]))
        size--;
    size -= size && event->pmu[size - 1] == '_';
    memcpy(family, event->pmu, PT_MIN(size, sizeof family - 1));
    event->sources = PT_MAX(event->sources, 1) + 1;
    return event->sources == 2 ? pt_schema_set_text(schema, &event->pmu, family) : NULL;
}

static struct pt_error *add_events(struct pt_perf_counts *counts)
{
    struct pt_perf_attrs *attrs = &counts->description->attrs;
    struct pt_schema *schema = counts->description->schema;
    for (uint32_t i = (uint32_t)counts->events.len; i < attrs->list.len; i++) {
        struct pt_event event;
        uint32_t name;
        PT_TRY(pt_perf_attrs_event(attrs, &attrs->list.at[i], &event));
        PT_TRY(pt_keys_add(&counts->names, event.name, strlen(event.name), &name));
        if (name == counts->first_attrs.len)
            PT_TRY(pt_vec_push(&counts->first_attrs, i));
        uint32_t *first = &counts->first_attrs.at[name];
        if (are_instances(&attrs->list.at[*first], &attrs->list.at[i])) {
            uint32_t merged = counts->events.at[*first];
            PT_TRY(pt_vec_push(&counts->events, merged));
            PT_TRY(merge(schema, &schema->events.at[merged]));
        } else {
            *first = i;
            PT_TRY(pt_vec_push(&counts->events, (uint32_t)schema->events.len));
            PT_TRY(pt_schema_add_event(schema, event));
        }
    }
    return NULL;
}

/*
 * Old versions store a CPU's position in the event's list, and new ones its number. The id's own
 * position tells which this is, and where it could be both they are the same.
 */
static int32_t cpu_number(const struct pt_perf_counts *counts, const struct pt_perf_attr *attr,
                          uint32_t id_position, uint32_t stored)
{
    const pt_ints *cpus = attr->cpus.len ? &attr->cpus : &counts->cpus;
    size_t position = id_position / PT_MAX(counts->threads.len, 1);
    int32_t cpu = stored == position && position < cpus->len ? cpus->at[position] : (int32_t)stored;
    return PT_MAX(cpu, PT_ANY);
}

static struct pt_error *find_place(struct pt_perf_counts *counts, int32_t cpu,
                                   uint32_t thread_index, uint32_t *number)
{
    struct pt_schema *schema = counts->description->schema;
    struct pt_place place = PT_PLACE_ANYWHERE;
    place.cpu = cpu;
    const struct pt_perf_thread *thread =
        thread_index < counts->threads.len ? &counts->threads.at[thread_index] : NULL;
    /* perf names threads only for --per-thread. Other counters take in a thread's children. */
    if (thread && thread->tid >= 0 && *thread->name) {
        place.tid = thread->tid;
        place.thread = thread->name;
    }
    if (cpu >= 0 && thread && thread->tid < 0)
        schema->flags |= PT_SCHEMA_CPU_WIDE;
    PT_TRY(pt_keys_add(&counts->place_keys, (int32_t[]){cpu, place.tid}, 8, number));
    PT_TRY(pt_vec_resize(&counts->places, counts->place_keys.list.len));
    return *number == schema->places.len ? pt_schema_add_place(schema, place) : NULL;
}

static struct pt_error *add_series(struct pt_perf_counts *counts, uint32_t attr, int32_t cpu,
                                   uint32_t thread_index)
{
    struct pt_schema *schema = counts->description->schema;
    uint32_t place;
    PT_TRY(add_events(counts));
    PT_TRY(find_place(counts, cpu, thread_index, &place));
    PT_TRY(pt_schema_add_series(schema, counts->events.at[attr], place));
    PT_TRY(pt_vec_resize(&counts->counters, schema->series.len));
    PT_TRY(pt_vec_resize(&counts->readings, schema->series.len));
    return pt_vec_resize(&counts->states, schema->series.len);
}

static struct pt_error *read_count(struct pt_perf_counts *counts, struct pt_cursor *in)
{
    const struct pt_perf_attrs *attrs = &counts->description->attrs;
    uint32_t position, series;
    const struct pt_perf_attr *attr = pt_perf_attrs_find(attrs, pt_cursor_le(in, 8), &position);
    uint32_t key[3] = {(uint32_t)pt_cursor_le(in, 4)};
    key[1] = (uint32_t)pt_cursor_le(in, 4);
    const uint8_t *reading = pt_cursor_bytes(in, sizeof(struct pt_reading));
    in->failed |= !attr;
    if (!attr || !reading)
        return NULL;
    key[2] = (uint32_t)(attr - attrs->list.at);
    PT_TRY(pt_keys_add(&counts->series_keys, key, sizeof key, &series));
    if (series == counts->readings.len)
        PT_TRY(add_series(counts, key[2], cpu_number(counts, attr, position, key[0]), key[1]));
    memcpy(&counts->readings.at[series], reading, sizeof(struct pt_reading));
    counts->counters.at[series].fresh = true;
    counts->fresh++;
    return NULL;
}

static struct pt_error *note_offline(struct pt_perf_counts *counts, uint32_t place, uint64_t end_ns)
{
    struct pt_schema *schema = counts->description->schema;
    uint32_t *number = &counts->places.at[place].incident;
    if (*number && schema->incidents.at[*number - 1].end_ns >= counts->time_ns) {
        schema->incidents.at[*number - 1].end_ns = end_ns;
        schema->revision++;
        return NULL;
    }
    if (schema->incidents.len >= PT_MOST_INCIDENTS / 2)
        return NULL;
    *number = (uint32_t)schema->incidents.len + 1;
    return pt_schema_add_incident(schema, (struct pt_incident){PT_INCIDENT_OFFLINE,
                                                               schema->places.at[place].cpu,
                                                               counts->time_ns, end_ns, 0});
}

/* Once a CPU has gone offline, its counters' clocks stand still while the others' go on. */
static struct pt_error *mark_offline(struct pt_perf_counts *counts, uint64_t end_ns)
{
    const struct pt_schema *schema = counts->description->schema;
    bool any = false;
    PT_EACH (place, &counts->places)
        place->running = false;
    for (size_t i = 0; i < counts->readings.len; i++) {
        uint64_t enabled = counts->readings.at[i].enabled;
        if (enabled != counts->counters.at[i].enabled_before)
            any = counts->places.at[schema->series.at[i].place].running = true;
        counts->counters.at[i].enabled_before = enabled;
    }
    for (size_t i = 0; any && i < counts->readings.len; i++) {
        uint32_t place = schema->series.at[i].place;
        if (!counts->places.at[place].running && counts->states.at[i] & PT_LOADED) {
            counts->states.at[i] |= PT_INCOMPLETE;
            PT_TRY(note_offline(counts, place, end_ns));
        }
    }
    return NULL;
}

/* A later reading makes up for a lost one, but a series that never appeared is just absent. */
static struct pt_error *mark_skipped(struct pt_perf_counts *counts, uint64_t end_ns)
{
    counts->unsure_series |= counts->skipped && !counts->rounds;
    bool all = counts->unsure_series && counts->rounds < 2, skipped = counts->skipped;
    counts->rounds++;
    counts->skipped = false;
    for (size_t i = 0; all && i < counts->states.len; i++)
        counts->states.at[i] |= PT_INCOMPLETE;
    return all || skipped
               ? pt_schema_note_loss(counts->description->schema, PT_INCIDENT_DAMAGED_RECORDS,
                                     counts->time_ns, end_ns)
               : NULL;
}

static struct pt_error *end_round(struct pt_perf_counts *counts, struct pt_cursor *in,
                                  struct pt_snapshot *snapshot)
{
    const struct pt_perf_description *description = counts->description;
    const struct pt_schema *schema = description->schema;
    pt_cursor_le(in, 8);
    uint64_t time_ns = pt_cursor_le(in, 8);
    in->failed |= !time_ns && counts->time_ns;
    time_ns = PT_MAX(time_ns, counts->time_ns);
    if (in->failed || !counts->fresh)
        return NULL;
    for (size_t i = 0; i < counts->readings.len; i++) {
        struct pt_reading *reading = &counts->readings.at[i];
        uint8_t *state = &counts->states.at[i];
        /* Readings are running totals, so the counts of one that is missing come with the next. */
        if (counts->counters.at[i].fresh)
            *state = PT_LOADED | (*state & PT_BEHIND ? PT_SHIFTED : 0);
        else
            *state = PT_SHIFTED | PT_BEHIND;
        counts->counters.at[i].fresh = false;
        /* perf's own user_time and system_time pose as dummies, and are read only in the end. */
        const struct pt_event *event = &schema->events.at[schema->series.at[i].event];
        if (event->type == PERF_TYPE_SOFTWARE && event->config == PERF_COUNT_SW_DUMMY &&
            !reading->enabled)
            *state |= PT_INCOMPLETE;
        /* With --no-scale, old versions did not ask for the times. */
        if (reading->value && !reading->enabled && !reading->running)
            reading->enabled = reading->running = time_ns;
    }
    /* A cgroup's clock stands still whenever it is not running. */
    if (schema->flags & PT_SCHEMA_CPU_WIDE && !description->cgroups)
        PT_TRY(mark_offline(counts, time_ns));
    PT_TRY(mark_skipped(counts, time_ns));
    counts->fresh = 0;
    counts->time_ns = time_ns;
    *snapshot = (struct pt_snapshot){.time_ns = time_ns,
                                     .count = counts->readings.len,
                                     .readings = counts->readings.at,
                                     .states = counts->states.at};
    return NULL;
}

struct pt_error *pt_perf_counts_read(struct pt_perf_counts *counts, struct pt_perf_record *record,
                                     struct pt_snapshot *snapshot)
{
    switch (record->type) {
    case PT_PERF_THREAD_MAP:
        return read_threads(counts, &record->body);
    case PT_PERF_CPU_MAP:
        return counts->cpus.len ? NULL : pt_perf_cpu_map(&record->body, &counts->cpus);
    case PT_PERF_STAT_CONFIG:
        read_config(counts->description->schema, &record->body);
        return NULL;
    case PT_PERF_STAT:
        return read_count(counts, &record->body);
    case PT_PERF_STAT_ROUND:
        return end_round(counts, &record->body, snapshot);
    default:
        return NULL;
    }
}

struct pt_error *pt_perf_counts_break(struct pt_perf_counts *counts, struct pt_snapshot *snapshot)
{
    *snapshot = (struct pt_snapshot){.time_ns = counts->time_ns, .flags = PT_SNAPSHOT_GAP};
    return pt_schema_note_loss(counts->description->schema, PT_INCIDENT_DAMAGED_RECORDS,
                               counts->time_ns, counts->time_ns);
}

struct pt_error *pt_perf_counts_finish(struct pt_perf_counts *counts)
{
    const struct pt_perf_attrs *attrs = &counts->description->attrs;
    if (counts->readings.len)
        return add_events(counts);
    for (uint32_t i = 0; i < attrs->list.len; i++)
        if (attrs->list.at[i].id_count)
            PT_TRY(add_series(counts, i, PT_ANY, PT_NONE));
    return add_events(counts);
}
