/* The arithmetic: scaling one series, adding series up, and the status that results. */
#pragma once

#include "lib/model/frame.h"

enum pt_sum_flag {
    PT_SUM_COUNTED = 1 << 0,
    PT_SUM_SCALED = 1 << 1,
    PT_SUM_IDLE = 1 << 2,
    PT_SUM_MISSING = 1 << 3,
};

/* The series of one event in one scope. Zeroed, it has none. */
struct pt_sum {
    pt_u128 count, raw, enabled, running;
    uint64_t loads; /* of a printed event: how many percentages went into `enabled` */
    uint32_t flags;
    uint32_t series;
    double spread; /* the last series' */
};

/* value x enabled / running, rounded down as perf does. `running` is not 0. */
static inline pt_u128 pt_scale(struct pt_reading delta)
{
    if (delta.running >= delta.enabled)
        return delta.value;
    uint64_t product;
    if (!__builtin_mul_overflow(delta.value, delta.enabled, &product))
        return product / delta.running;
    return (pt_u128)delta.value * delta.enabled / delta.running;
}

/* Adds one series' change over a window. `flags` are its event's. */
static inline void pt_sum_add(struct pt_sum *sum, struct pt_reading delta, uint32_t flags,
                              bool no_scale)
{
    sum->raw += delta.value;
    sum->enabled += delta.enabled;
    sum->running += delta.running;
    pt_u128 count = delta.value;
    uint32_t kind = PT_SUM_COUNTED;
    if (flags & PT_EVENT_PRINTED) {
        kind |= delta.enabled ? PT_SUM_SCALED : 0;
    } else if (flags & PT_EVENT_GAUGE) {
        kind = PT_SUM_COUNTED;
    } else if (!delta.running && (delta.enabled || !delta.value)) {
        kind = delta.enabled && !(flags & PT_EVENT_NEVER_SCALE) ? PT_SUM_MISSING : PT_SUM_IDLE;
        count = 0;
    } else if (delta.running < delta.enabled && !(flags & PT_EVENT_NEVER_SCALE)) {
        kind |= no_scale ? PT_SUM_MISSING : PT_SUM_SCALED;
        count = no_scale ? count : pt_scale(delta);
    }
    if (__builtin_add_overflow(sum->count, count, &sum->count)) {
        sum->count = ~(pt_u128)0;
        kind |= PT_SUM_MISSING;
    }
    sum->flags |= kind;
}

/* Absent if the sum has no series. */
struct pt_cell pt_sum_cell(const struct pt_sum *sum, const struct pt_event *event,
                           const struct pt_schema *schema);
