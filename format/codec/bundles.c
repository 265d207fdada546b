#include "format/codec/bundles.h"

void pt_bundles_deinit(struct pt_bundles *bundles)
{
    pt_vec_deinit(&bundles->list);
    pt_vec_deinit(&bundles->series);
    pt_vec_deinit(&bundles->starts);
}

static int compare(const void *left, const void *right)
{
    const struct pt_bundle *a = left, *b = right;
    return a->tier != b->tier ? (int)a->tier - (int)b->tier : (int)a->event - (int)b->event;
}

struct pt_error *pt_bundles_make(struct pt_bundles *bundles, const struct pt_schema *schema,
                                 size_t count, uint32_t width)
{
    bundles->list.len = bundles->starts.len = 0;
    PT_TRY(pt_vec_resize(&bundles->series, count));
    PT_TRY(pt_vec_resize(&bundles->starts, schema->events.len + 2));
    uint32_t *starts = bundles->starts.at;
    /* A counting sort by event, in which each start moves to its place as the one before fills. */
    for (size_t i = 0; i < count; i++)
        starts[schema->series.at[i].event + 2]++;
    for (size_t event = 2; event < bundles->starts.len; event++)
        starts[event] += starts[event - 1];
    for (uint32_t i = 0; i < count; i++)
        bundles->series.at[starts[schema->series.at[i].event + 1]++] = i;

    for (uint32_t event = 0; event < schema->events.len; event++) {
        for (uint32_t first = starts[event], tier = 0; first < starts[event + 1]; first += width) {
            if (bundles->list.len == PT_MOST_BUNDLES)
                return pt_fail(PT_ERROR_DATA, "a block has more than %d bundles", PT_MOST_BUNDLES);
            uint32_t lanes = PT_MIN(width, starts[event + 1] - first);
            PT_TRY(pt_vec_push(&bundles->list, (struct pt_bundle){event, tier++, lanes, first}));
        }
    }
    if (bundles->list.len)
        qsort(bundles->list.at, bundles->list.len, sizeof *bundles->list.at, compare);
    return NULL;
}
