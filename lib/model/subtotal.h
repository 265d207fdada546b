/*
 * A quick way to scale many series and add them up. Nearly all changes in a reading are small
 * enough for 64 bits, and need none of the special cases in sum.h. Those go into a subtotal, which
 * is later added to the full sum. The threads that decode a wide recording make subtotals too.
 */
#pragma once

#include "lib/base/error.h"

enum pt_sum_flag {
    PT_SUM_COUNTED = 1 << 0,
    PT_SUM_SCALED = 1 << 1,
    PT_SUM_IDLE = 1 << 2,
    PT_SUM_MISSING = 1 << 3,
    /* A window can have several stretches, and one's late counts can arrive in the next. */
    PT_SUM_OWED = 1 << 4,         /* missing, unless they do */
    PT_SUM_WAS_OWED = 1 << 5,     /* by the stretch before the one being added */
    PT_SUM_BEGAN_BEHIND = 1 << 6, /* so what arrives may be from before the window */
    PT_SUM_LEVEL_UNREAD = 1 << 7, /* a gauge's series exists at the end, but was not read there */
    PT_SUM_RUNNING_DERIVED = 1 << 8, /* as the states of the same names */
    PT_SUM_CORE_TIME_HIDDEN = 1 << 9,
    PT_SUM_MISPLACED = 1 << 10, /* missing from a task, unless the sum has them in the remainder */
    PT_SUM_HAS_REMAINDER = 1 << 11,
    /* Only of the context: */
    PT_SUM_CONTEXT_DUE = 1 << 16, /* the window has had an interval that was not paused */
    PT_SUM_CONTEXT_LOST = 1 << 17,
    PT_SUM_CONTEXT_ENDED = 1 << 18,
    PT_SUM_UNSUPPORTED = 1 << 19,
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

enum {
    PT_SMALL_BITS = 43
}; /* PT_MOST_SERIES such numbers fit in 64 */

/* Most deltas are ordinary, and small enough to be added up in 64 bits. Zeroed, it is empty. */
struct pt_subtotal {
    uint64_t raw, enabled, running, count;
    uint32_t flags; /* only PT_SUM_IDLE and PT_SUM_MISSING: the others follow from the times */
};

/* False, with nothing added, for a delta that is not one of those. */
static inline bool pt_subtotal_add(struct pt_subtotal *subtotal, struct pt_reading delta)
{

    if (delta.running > delta.enabled || delta.enabled >> PT_SMALL_BITS)
        return false;
    if (__builtin_expect(!delta.running, 0)) {
        if (delta.value)
            return false;
        subtotal->flags |= delta.enabled ? PT_SUM_MISSING : PT_SUM_IDLE;
        subtotal->enabled += delta.enabled;
        return true;
    }
    pt_u128 count = pt_scale(delta);
    if (count >> PT_SMALL_BITS)
        return false;
    subtotal->raw += delta.value;
    subtotal->enabled += delta.enabled;
    subtotal->running += delta.running;
    subtotal->count += (uint64_t)count;
    return true;
}

static inline void pt_subtotal_merge(struct pt_subtotal *sum, const struct pt_subtotal *part)
{
    sum->raw += part->raw;
    sum->enabled += part->enabled;
    sum->running += part->running;
    sum->count += part->count;
    sum->flags |= part->flags;
}

/* Which subtotal each series goes to. */
struct pt_grouping {
    const uint32_t *groups; /* for each series: below `count`, or UINT32_MAX to leave it out */
    size_t count;
};
