#include "report/convert/context_cut.h"

struct merged_context {
    struct pt_level_sum level;
    uint64_t level_value;
    uint8_t states; /* of the readings that have not been passed on */
};

void context_cut_deinit(struct context_cut *cut)
{
    pt_vec_deinit(&cut->readings);
    pt_vec_deinit(&cut->merged);
}

struct pt_error *context_cut_grow(struct context_cut *cut, const struct subset *subset)
{
    /* A segment starts from zeros. */
    while (cut->readings.len < subset->context.len)
        PT_TRY(pt_vec_push(&cut->readings, pt_context_value(0, PT_CONTEXT_READ)));
    return pt_vec_resize(&cut->merged, cut->readings.len);
}

static struct pt_context_reading reading_of(const struct subset *subset, size_t series,
                                            const struct pt_snapshot *snapshot)
{
    uint32_t from = subset->context.at[series];
    return from < snapshot->context_count ? snapshot->context[from] : pt_context_value(0, 0);
}

void context_cut_add(struct context_cut *cut, const struct subset *subset,
                     const struct pt_snapshot *snapshot, uint64_t interval_ns)
{
    for (size_t i = 0; i < cut->readings.len; i++) {
        struct merged_context *merged = &cut->merged.at[i];
        struct pt_context_reading now = cut->readings.at[i] = reading_of(subset, i, snapshot);
        merged->states |= now.state;
        if (!(subset->schema.context.at[i].flags & PT_CONTEXT_LEVEL))
            continue;
        if (now.state & PT_CONTEXT_READ && now.state & PT_CONTEXT_ENDED) {
            merged->level.high = PT_MAX(merged->level.high, (double)now.high);
        } else if (now.state & PT_CONTEXT_READ) {
            pt_level_sum_add(&merged->level, now);
            merged->level_value = now.value;
        }
        pt_level_sum_end_interval(&merged->level, interval_ns);
    }
}

static uint64_t whole(double number)
{
    return number < 0x1p64 ? (uint64_t)(number + 0.5) : UINT64_MAX;
}

void context_cut_merge(struct context_cut *cut, const struct subset *subset)
{
    for (size_t i = 0; i < cut->readings.len; i++) {
        struct merged_context *merged = &cut->merged.at[i];
        struct pt_context_reading *reading = &cut->readings.at[i];
        struct pt_level_range range = pt_level_sum_range(&merged->level, &(struct pt_event){0});
        if (range.weight)
            *reading =
                (struct pt_context_reading){merged->level_value, whole(range.low),
                                            whole(range.mean), whole(range.high), PT_CONTEXT_READ};
        else if (subset->schema.context.at[i].flags & PT_CONTEXT_LEVEL &&
                 merged->states & PT_CONTEXT_ENDED)
            *reading = (struct pt_context_reading){.high = whole(range.high),
                                                   .state = PT_CONTEXT_READ | PT_CONTEXT_ENDED};
        /* A loss is told with the next reading, whose change then includes its time. */
        uint8_t lost = merged->states & PT_CONTEXT_INCOMPLETE;
        bool read = reading->state & PT_CONTEXT_READ;
        reading->state |= read ? lost : 0;
        *merged = (struct merged_context){.states = read ? 0 : lost};
    }
}

void context_cut_skip(struct context_cut *cut, const struct subset *subset,
                      const struct pt_snapshot *snapshot)
{
    for (size_t i = 0; i < cut->readings.len; i++) {
        cut->readings.at[i] = reading_of(subset, i, snapshot);
        cut->merged.at[i].states = 0;
    }
}
