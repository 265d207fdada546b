#include "lib/replay/incidents.h"

void pt_incident_index_deinit(struct pt_incident_index *index)
{
    pt_vec_deinit(&index->spans);
}

/* The moment of a snapshot belongs to the interval that ends there. */
static struct pt_incident_span span_between(uint64_t start_ns, uint64_t end_ns, uint32_t kind)
{
    return (struct pt_incident_span){start_ns + (start_ns && start_ns < end_ns),
                                     PT_MAX(start_ns, end_ns), kind};
}

void pt_incident_index_begin(struct pt_incident_index *index, const struct pt_schema *before)
{
    index->revision = 0;
    if (!before) {
        index->earlier = (struct pt_incident_span){0};
        return;
    }
    PT_EACH (incident, &before->incidents)
        if (pt_incident_reason(incident->kind) && incident->end_ns >= index->earlier.last_ns)
            index->earlier = span_between(incident->start_ns, incident->end_ns, incident->kind);
}

static int compare_starts(const void *left, const void *right)
{
    const struct pt_incident_span *a = left, *b = right;
    if (a->first_ns != b->first_ns)
        return a->first_ns < b->first_ns ? -1 : 1;
    return (int)a->kind - (int)b->kind;
}

static struct pt_error *rebuild(struct pt_incident_index *index, const struct pt_schema *schema)
{
    index->spans.len = 0;
    if (index->earlier.kind)
        PT_TRY(pt_vec_push(&index->spans, index->earlier));
    PT_EACH (incident, &schema->incidents)
        if (pt_incident_reason(incident->kind))
            PT_TRY(pt_vec_push(&index->spans,
                               span_between(incident->start_ns, incident->end_ns, incident->kind)));
    struct pt_incident_span *spans = index->spans.at;
    size_t count = index->spans.len, sorted = 1;
    while (sorted < count && compare_starts(&spans[sorted - 1], &spans[sorted]) <= 0)
        sorted++;
    if (sorted < count)
        qsort(spans, count, sizeof *spans, compare_starts);
    for (size_t i = 1; i < count; i++) {
        if (spans[i].last_ns <= spans[i - 1].last_ns) {
            spans[i].last_ns = spans[i - 1].last_ns;
            spans[i].kind = spans[i - 1].kind;
        }
    }
    index->revision = schema->revision + 1;
    return NULL;
}

struct pt_error *pt_incident_index_find(struct pt_incident_index *index,
                                        const struct pt_schema *schema, uint64_t start_ns,
                                        uint64_t end_ns, uint32_t *kind)
{
    if (index->revision != schema->revision + 1)
        PT_TRY(rebuild(index, schema));
    struct pt_incident_span window = span_between(start_ns, end_ns, 0);
    const struct pt_incident_span *spans = index->spans.at;
    size_t started = 0;
    for (size_t high = index->spans.len; started < high;) {
        size_t middle = (started + high) / 2;
        if (spans[middle].first_ns <= window.last_ns)
            started = middle + 1;
        else
            high = middle;
    }
    *kind = started && spans[started - 1].last_ns >= window.first_ns ? spans[started - 1].kind : 0;
    return NULL;
}
