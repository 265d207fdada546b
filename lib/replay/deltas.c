#include "lib/replay/deltas.h"

#include <string.h>

void pt_deltas_deinit(struct pt_deltas *deltas)
{
    pt_vec_deinit(&deltas->last);
    pt_vec_deinit(&deltas->sums);
    pt_vec_deinit(&deltas->loads);
    pt_vec_deinit(&deltas->marks);
    pt_vec_deinit(&deltas->states);
    pt_vec_deinit(&deltas->gauges);
    pt_vec_deinit(&deltas->levels);
    pt_vec_deinit(&deltas->backwards);
    *deltas = (struct pt_deltas){0};
}

struct pt_error *pt_deltas_grow(struct pt_deltas *deltas, const struct pt_schema *schema)
{
    size_t known = deltas->gauges.len, count = schema->series.len;
    if (known >= count)
        return NULL;
    PT_TRY(pt_vec_resize(&deltas->last, count));
    PT_TRY(pt_vec_resize(&deltas->sums, count));
    PT_TRY(pt_vec_resize(&deltas->loads, count));
    PT_TRY(pt_vec_resize(&deltas->marks, count));
    PT_TRY(pt_vec_resize(&deltas->states, count));
    PT_TRY(pt_vec_resize(&deltas->levels, count));
    PT_TRY(pt_vec_reserve(&deltas->backwards, count));
    PT_TRY(pt_vec_resize(&deltas->gauges, count));
    for (size_t i = known; i < count; i++) {
        deltas->gauges.at[i] =
            !!(schema->events.at[schema->series.at[i].event].flags & PT_EVENT_GAUGE);
    }
    return NULL;
}

static void keep_states(struct pt_deltas *deltas, const struct pt_snapshot *snapshot)
{
    if (snapshot->count)
        memcpy(deltas->states.at, snapshot->states, snapshot->count);
}

/* The usual case, over flat arrays: all is loaded, nothing went backwards, nothing can overflow. */
static bool add_plainly(struct pt_deltas *deltas, const struct pt_snapshot *snapshot, size_t from,
                        size_t count, uint32_t intervals)
{
    const uint64_t *now = (const uint64_t *)(snapshot->readings + from);
    uint64_t *last = (uint64_t *)(deltas->last.at + from),
             *sums = (uint64_t *)(deltas->sums.at + from), high = 0;
    uint8_t odd = 0, *marks = deltas->marks.at + from;
    uint32_t *loads = deltas->loads.at + from;
    const uint8_t *states = snapshot->states + from, *gauges = deltas->gauges.at + from;
#pragma omp simd reduction(| : odd)
    for (size_t i = 0; i < count; i++)
        odd |= (states[i] ^ PT_LOADED) | gauges[i];
    if (odd)
        return false;
#pragma omp simd reduction(| : high)
    for (size_t i = 0; i < 3 * count; i++)
        high |= (now[i] - last[i]) | last[i] | sums[i];
    if (high >> 63)
        return false;
#pragma omp simd
    for (size_t i = 0; i < 3 * count; i++) {
        sums[i] += now[i] - last[i];
        last[i] = now[i];
    }
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        marks[i] |= PT_LOADED;
        loads[i] += intervals;
    }
    return true;
}

static void add_carefully(struct pt_deltas *deltas, const struct pt_snapshot *snapshot, size_t from,
                          size_t count, uint32_t intervals)
{
    struct pt_reading *restrict last = deltas->last.at, *restrict sums = deltas->sums.at;
    uint8_t *restrict marks = deltas->marks.at;
    uint32_t *restrict loads = deltas->loads.at;
    const uint8_t *gauges = deltas->gauges.at, *states = snapshot->states;
    const struct pt_reading *readings = snapshot->readings;
    for (size_t i = from; i < from + count; i++) {
        uint8_t state = states[i] & ~PT_BEHIND;
        if (state & PT_LOADED) {
            struct pt_reading now = readings[i], before = last[i];
            last[i] = now;
            if (gauges[i])
                before.value = sums[i].value = 0;
            if (now.value < before.value || now.enabled < before.enabled ||
                now.running < before.running) {
                deltas->backwards.at[deltas->backwards.len++] = (uint32_t)i;
                state = PT_INCOMPLETE;
            } else if (__builtin_add_overflow(sums[i].value, now.value - before.value,
                                              &sums[i].value)) {
                sums[i].value = UINT64_MAX;
                state |= PT_INCOMPLETE;
            } else {
                sums[i].enabled += now.enabled - before.enabled;
                sums[i].running += now.running - before.running;
                loads[i] += intervals;
            }
        }
        marks[i] |= state;
        if (gauges[i] && state)
            deltas->levels.at[i].existed = deltas->intervals;
        if (gauges[i] && state & PT_LOADED)
            deltas->levels.at[i].read = deltas->intervals;
    }
}

void pt_deltas_add(struct pt_deltas *deltas, const struct pt_snapshot *snapshot, uint32_t intervals)
{
    enum {
        BATCH = 256
    }; /* small enough to stay in the cache between the passes */
    deltas->intervals += intervals;
    deltas->backwards.len = 0;
    for (size_t from = 0; from < snapshot->count; from += BATCH) {
        size_t count = PT_MIN(BATCH, snapshot->count - from);
        if (!add_plainly(deltas, snapshot, from, count, intervals))
            add_carefully(deltas, snapshot, from, count, intervals);
    }
    keep_states(deltas, snapshot);
}

bool pt_deltas_have_room(const struct pt_deltas *deltas)
{
    uint64_t bits = 0;
    PT_EACH (sum, &deltas->sums)
        bits |= sum->value;
    return !(bits >> 63);
}

bool pt_deltas_level_ends(const struct pt_deltas *deltas, const struct pt_snapshot *snapshot,
                          size_t series)
{
    return deltas->intervals > deltas->window_after &&
           deltas->levels.at[series].read == deltas->intervals &&
           !(series < snapshot->count && snapshot->states[series] & PT_LOADED);
}

void pt_deltas_skip(struct pt_deltas *deltas, const struct pt_snapshot *snapshot, bool lost)
{
    bool all = snapshot->flags & (PT_SNAPSHOT_BASE | PT_SNAPSHOT_GAP);
    for (size_t i = 0; i < snapshot->count; i++) {
        if (all || snapshot->states[i] & PT_LOADED)
            deltas->last.at[i] = snapshot->readings[i];
        if (!(deltas->marks.at[i] & ~PT_BEHIND))
            deltas->marks.at[i] = snapshot->states[i] & PT_BEHIND;
    }
    keep_states(deltas, snapshot);
    for (size_t i = 0; lost && i < deltas->marks.len; i++)
        deltas->marks.at[i] |= PT_INCOMPLETE;
}

void pt_deltas_clear(struct pt_deltas *deltas)
{
    size_t count = deltas->gauges.len;
    deltas->window_after = deltas->intervals;
    if (!count)
        return;
    memset(deltas->sums.at, 0, count * sizeof *deltas->sums.at);
    memset(deltas->loads.at, 0, count * sizeof *deltas->loads.at);
    uint8_t *restrict marks = deltas->marks.at;
    const uint8_t *states = deltas->states.at;

#pragma omp simd
    for (size_t i = 0; i < count; i++)
        marks[i] = states[i] & PT_BEHIND;
}
