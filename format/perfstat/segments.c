#include "format/perfstat/segments.h"

#include "lib/model/tables.h"

#include <string.h>

enum {
    /* A new segment costs as much as so many series in a snapshot. */
    FREE_CELLS = 1 << 14,
    MOST_CELLS_PER_ROW = 32,
};

struct pt_stat_mapping {
    uint32_t part, index;     /* where it last was; part 0 has the run's own indexes */
    struct pt_reading before; /* of a series: its reading before this segment had it */
    struct pt_reading last;
};

void pt_stat_segments_deinit(struct pt_stat_segments *segments)
{
    pt_vec_deinit(&segments->series);
    pt_vec_deinit(&segments->places);
    pt_schema_deinit(&segments->schema);
    pt_vec_deinit(&segments->readings);
    pt_vec_deinit(&segments->states);
    *segments = (struct pt_stat_segments){0};
}

bool pt_stat_segments_due(const struct pt_stat_segments *segments, const struct pt_stat_run *run)
{
    return run->schema.run_id && segments->cells > FREE_CELLS + MOST_CELLS_PER_ROW * segments->rows;
}

/* An event can turn out to be supported after all, and the last incident can grow. */
static struct pt_error *copy_news(struct pt_stat_segments *segments, const struct pt_schema *from)
{
    struct pt_schema *to = &segments->schema;
    if (segments->revision == from->revision)
        return NULL;
    segments->revision = from->revision;
    to->revision++;
    for (size_t i = 0; i < from->events.len; i++) {
        if (i == to->events.len)
            PT_TRY(pt_schema_add_event(to, from->events.at[i]));
        to->events.at[i].flags = from->events.at[i].flags;
    }
    to->incidents.len -= to->incidents.len > 0;
    for (size_t i = segments->first_incident + to->incidents.len; i < from->incidents.len; i++)
        PT_TRY(pt_schema_add_incident(to, from->incidents.at[i]));
    return NULL;
}

struct pt_error *pt_stat_segments_begin(struct pt_stat_segments *segments,
                                        const struct pt_stat_run *run, struct pt_record *record)
{
    const struct pt_schema *from = &run->schema;
    struct pt_schema *to = &segments->schema;
    pt_schema_deinit(to);
    memcpy(to, from, offsetof(struct pt_schema, facts));
    to->part = ++segments->part;
    PT_EACH (fact, &from->facts)
        PT_TRY(pt_table_append(to, PT_TABLE_FACTS, fact));
    segments->first_incident = from->incidents.len - (from->incidents.len > 0);
    segments->revision = from->revision - 1;
    segments->cells = segments->rows = segments->readings.len = segments->states.len = 0;
    *record = (struct pt_record){.kind = PT_RECORD_BEGIN, .schema = to};
    return copy_news(segments, from);
}

void pt_stat_segments_base(const struct pt_stat_segments *segments, struct pt_record *record)
{
    *record = (struct pt_record){
        .kind = PT_RECORD_SNAPSHOT,
        .schema = &segments->schema,
        .snapshot = {.time_ns = segments->time_ns, .flags = PT_SNAPSHOT_BASE},
    };
}

static struct pt_error *add_series(struct pt_stat_segments *segments, const struct pt_schema *from,
                                   uint32_t index)
{
    struct pt_schema *to = &segments->schema;
    const struct pt_series *own = &from->series.at[index];
    struct pt_stat_mapping *series = &segments->series.at[index];
    struct pt_stat_mapping *place = &segments->places.at[own->place];
    if (place->part != segments->part) {
        *place = (struct pt_stat_mapping){segments->part, (uint32_t)to->places.len};
        PT_TRY(pt_schema_add_place(to, from->places.at[own->place]));
    }
    *series = (struct pt_stat_mapping){segments->part, (uint32_t)to->series.len, series->last};
    PT_TRY(pt_schema_add_series(to, own->event, place->index));
    PT_TRY(pt_vec_resize(&segments->readings, to->series.len));
    return pt_vec_resize(&segments->states, to->series.len);
}

static int by_index(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

static struct pt_error *map_interval(struct pt_stat_segments *segments, struct pt_stat_run *run)
{
    if (segments->states.len)
        memset(segments->states.at, 0, segments->states.len);
    /* Threads come back in the order in which they first came. */
    if (run->stated.len)
        qsort(run->stated.at, run->stated.len, sizeof *run->stated.at, by_index);
    PT_EACH (index, &run->stated) {
        const struct pt_stat_mapping *series = &segments->series.at[*index];
        if (series->part != segments->part)
            PT_TRY(add_series(segments, &run->schema, *index));
        struct pt_reading now = run->readings.at[*index], before = series->before;
        segments->states.at[series->index] = run->states.at[*index];
        segments->readings.at[series->index] = (struct pt_reading){
            now.value - before.value, now.enabled - before.enabled, now.running - before.running};
    }
    return NULL;
}

struct pt_error *pt_stat_segments_map(struct pt_stat_segments *segments, struct pt_stat_run *run,
                                      struct pt_record *record)
{
    struct pt_snapshot *snapshot = &record->snapshot;
    bool interval = record->kind == PT_RECORD_SNAPSHOT && !snapshot->flags;
    if (!run->schema.run_id)
        return NULL;
    PT_TRY(pt_vec_resize(&segments->series, run->schema.series.len));
    PT_TRY(pt_vec_resize(&segments->places, run->schema.places.len));
    if (segments->part) {
        PT_TRY(copy_news(segments, &run->schema));
        if (interval)
            PT_TRY(map_interval(segments, run));
        record->schema = &segments->schema;
        snapshot->count = segments->states.len;
        snapshot->readings = segments->readings.at;
        snapshot->states = segments->states.at;
    }
    segments->time_ns = snapshot->time_ns;
    if (!interval)
        return NULL;
    PT_EACH (index, &run->stated)
        segments->series.at[*index].last = run->readings.at[*index];
    segments->cells += snapshot->count;
    segments->rows += run->stated.len;
    return NULL;
}
