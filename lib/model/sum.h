/*
 * The arithmetic behind every count in a report. Each series is scaled for multiplexing, and the
 * series of a row are then added up in 128 bits. The sum also keeps whether its parts were counted,
 * scaled, idle or missing, which gives the row its status.
 */
#pragma once

#include "lib/model/frame.h"
#include "lib/model/subtotal.h"

/* The series of one event in one scope. Zeroed, it has none. */
struct pt_sum {
    pt_u128 count, raw, enabled, running;
    uint64_t loads;          /* of a printed event: how many percentages went into `enabled` */
    uint64_t level_interval; /* of a gauge: the interval that `count` is from, in this stretch */
    uint32_t flags;
    uint32_t series;
    double spread; /* the last series' */
};

static inline void pt_sum_count(struct pt_sum *sum, pt_u128 count, uint32_t flags)
{
    if (__builtin_add_overflow(sum->count, count, &sum->count)) {
        sum->count = ~(pt_u128)0;
        flags |= PT_SUM_MISSING;
    }
    sum->flags |= flags;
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
    pt_sum_count(sum, count, kind);
}

/* Absent if the sum has no series. */
void pt_sum_cell(const struct pt_sum *sum, const struct pt_event *event,
                 const struct pt_schema *schema, struct pt_cell *cell);
/* Adds `part` to `sum`, which may be absent. Where only one has a value, the sum is partial. */
void pt_cell_add(struct pt_cell *sum, const struct pt_cell *part);
