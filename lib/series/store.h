/*
 * Rows over time, in bounded memory. Time is cut into slots, and a row has a point in each: the
 * sum, the lowest and highest value, the duration and the status of what fell into the slot. Each
 * interval has a slot of its own until there are too many. From then on neighbours share one, so
 * sums, extremes and statuses stay true while the resolution drops.
 */
#pragma once

#include "lib/model/row_id.h"

struct pt_span {
    uint64_t start_ns, end_ns;
};

enum pt_point_flag {
    PT_POINT_SCALED = 1 << 0,
    PT_POINT_MISSING = 1 << 1, /* some or all of the counts */
};

/* Zeroed, it has no value. A count's value is its rate per second. */
struct pt_point {
    double low, high;
    double sum;     /* of each value times its duration: for a count, the count */
    double seconds; /* for which it had a value */
    unsigned flags;
};

struct pt_store_row {
    struct pt_row_id id;
    const char *name, *unit;
    int32_t cpu; /* of its scope, or PT_ANY */
    bool is_metric, is_rate;
    PT_VEC(struct pt_point) points; /* may stop short of the slots */
};

/* Set the limits, and zero the rest. */
struct pt_store {
    size_t most_slots;
    size_t most_rows, most_points; /* 0 for no limit; the second only without `by_count` */
    /*
     * Slots have equal numbers of intervals, a power of two; `most_slots` is even. Otherwise they
     * cover equal times, and a gap or a pause has none, which suits a time axis.
     */
    bool by_count;
    bool takes_batches; /* by count: a frame counts for all its `intervals`, and not for one */
    bool reserves;      /* rows take all their room early, which is quicker than growing */
    /* Optional: changes the point that a frame's row adds. */
    void (*adjust)(void *context, const struct pt_frame *frame, const struct pt_frame_row *row,
                   struct pt_point *point);
    void *adjust_context;

    PT_VEC(struct pt_span) slots;
    PT_VEC(struct pt_store_row) rows;
    uint64_t grain_ns;  /* slots with their midpoints in one grain are one; 0 until thinned */
    uint64_t intervals; /* by count: how many it has had */
    unsigned doublings; /* by count: a slot takes 2 to this power */
    bool full;          /* a row was turned away */
    struct pt_keys ids;
    size_t next_row; /* rows mostly come in the order in which they came before */

    struct pt_arena strings;
};

void pt_store_deinit(struct pt_store *store);
/*
 * Adds every row of a frame, the metrics first, at a time on the store's own axis. Frames come in
 * order of that time. By count, each is an interval, so all must be of one scope.
 */
struct pt_error *pt_store_add_frame(struct pt_store *store, const struct pt_frame *frame,
                                    struct pt_span span);
/* For a store of one row that has no name: adds an interval. */
struct pt_error *pt_store_add_point(struct pt_store *store, struct pt_span span,
                                    struct pt_point point);
/* Merges slots by time until the store takes no more than one part in `parts` of its limits. */
void pt_store_thin(struct pt_store *store, size_t parts);

/* NULL if it has no such row. */
const struct pt_store_row *pt_store_find(const struct pt_store *store, struct pt_row_id id);
/* As one point, the row's slots whose midpoints are from the window's start up to its end. */
struct pt_point pt_store_window(const struct pt_store *store, const struct pt_store_row *row,
                                struct pt_span window);

/* The same for all time. A NULL row has no value. */
static inline struct pt_point pt_store_whole(const struct pt_store *store,
                                             const struct pt_store_row *row)
{
    return row ? pt_store_window(store, row, (struct pt_span){0, UINT64_MAX})
               : (struct pt_point){0};
}

static inline struct pt_point pt_store_point(const struct pt_store_row *row, size_t slot)
{
    return slot < row->points.len ? row->points.at[slot] : (struct pt_point){0};
}

static inline void pt_point_merge(struct pt_point *into, struct pt_point point)
{
    if (point.seconds > 0) {
        if (!(into->seconds > 0)) {
            into->low = point.low;
            into->high = point.high;
        }
        into->low = PT_MIN(into->low, point.low);
        into->high = PT_MAX(into->high, point.high);
    }
    into->sum += point.sum;
    into->seconds += point.seconds;
    into->flags |= point.flags;
}

/* NaN if it has no value. */
static inline double pt_point_mean(struct pt_point point)
{
    return point.seconds > 0 ? point.sum / point.seconds : __builtin_nan("");
}

/* Whether two spans have their midpoints in the same grain. */
bool pt_same_grain(struct pt_span a, struct pt_span b, uint64_t grain_ns);
/* The next coarser grain, for a time that must fit in `most` slots. */
uint64_t pt_next_grain(uint64_t grain_ns, uint64_t time_ns, size_t most);
