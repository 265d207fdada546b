#include "report/convert/subset.h"

#include "lib/model/range.h"

struct pt_error *subset_init(struct subset *subset, const struct pt_query *query)
{
    *subset = (struct subset){0};
    PT_TRY(pt_catalog_init(&subset->catalog, query));
    subset->catalog.for_copy = true;
    return NULL;
}

void subset_deinit(struct subset *subset)
{
    pt_schema_deinit(&subset->schema);
    pt_catalog_deinit(&subset->catalog);
    pt_layout_deinit(&subset->layout);
    pt_vec_deinit(&subset->series);
    pt_vec_deinit(&subset->context);
    pt_vec_deinit(&subset->events);
}

void subset_begin(struct subset *subset, bool new_run)
{
    subset->revision = 0;
    pt_catalog_begin(&subset->catalog, new_run);
    pt_layout_deinit(&subset->layout);
}

static struct pt_error *drop_unwanted(struct subset *subset)
{
    struct pt_schema *schema = &subset->schema;
    PT_TRY(pt_vec_resize(&subset->events, schema->events.len));
    schema->events.len = 0;
    for (size_t i = 0; i < subset->events.len; i++) {
        subset->events.at[i] = (uint32_t)schema->events.len;
        if (subset->catalog.of_segment.at[i] != PT_NONE)
            schema->events.at[schema->events.len++] = schema->events.at[i];
    }
    schema->series.len = subset->series.len = 0;
    for (uint32_t i = 0; i < subset->layout.slot_of_series.len; i++) {
        if (subset->layout.slot_of_series.at[i] == PT_NONE)
            continue;
        struct pt_series series = schema->series.at[i];
        series.event = subset->events.at[series.event];
        schema->series.at[schema->series.len++] = series;
        PT_TRY(pt_vec_push(&subset->series, i));
    }
    return NULL;
}

/* It is all kept, unless -e chooses. */
static struct pt_error *drop_unwanted_context(struct subset *subset)
{
    struct pt_schema *schema = &subset->schema;
    const struct pt_catalog *catalog = &subset->catalog;
    schema->context.len = subset->context.len = 0;
    for (uint32_t i = 0; i < catalog->of_context.len; i++) {
        if (catalog->query->events.len && catalog->of_context.at[i] == PT_NONE)
            continue;
        schema->context.at[schema->context.len++] = schema->context.at[i];
        PT_TRY(pt_vec_push(&subset->context, i));
    }
    return NULL;
}

/* Says that the facts about the whole run, such as its CPU time, no longer match the counts. */
static struct pt_error *note_range(struct pt_schema *schema, const struct pt_query *query,
                                   uint32_t run)
{
    if (!query->from_ns && !query->until_ns)
        return NULL;
    return pt_range_narrow(schema, pt_query_range(query, schema, run));
}

struct pt_error *subset_grow(struct subset *subset, const struct pt_schema *original, uint32_t run)
{
    if (subset->revision == original->revision + 1)
        return NULL;
    subset->revision = original->revision + 1;
    const struct pt_query *query = subset->catalog.query;
    PT_TRY(pt_catalog_grow(&subset->catalog, original));
    PT_TRY(pt_layout_grow(&subset->layout, query, &subset->catalog, original));
    PT_TRY(pt_schema_copy(&subset->schema, original));
    subset->schema.period_ns = PT_MAX(original->period_ns, query->window_ns);
    PT_EACH (event, &subset->schema.events)
        if (query->window_ns && event->flags & PT_EVENT_GAUGE)
            event->flags |= PT_EVENT_THINNED;
    PT_TRY(drop_unwanted(subset));
    PT_TRY(drop_unwanted_context(subset));
    return note_range(&subset->schema, query, run);
}
