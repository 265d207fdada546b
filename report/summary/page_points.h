/*
 * How a page's stores take their points. An interval that a mark or the end cut short has a wild
 * rate, so it adds its count but sets no low or high. A metric whose divisor is 0, as for a program
 * that sleeps, has no value but lacks nothing. A level has the low, mean and high of its readings.
 */
#pragma once

#include "lib/series/store.h"

enum page_point_flag {
    PAGE_POINT_NO_DIVISOR = PT_POINT_MISSING << 1,
    PAGE_POINT_SLIVER = PT_POINT_MISSING << 2, /* only from page_point_flags */
};

/* How long the intervals of one query usually are. */
struct page_pace {
    uint64_t window_ns; /* of the query; zero the rest */
    uint64_t usual_ns, latest_end_ns;
    bool is_sliver; /* the latest interval */
};

/* Whether the frame's interval was cut short. Frames come in order of time. */
bool page_pace_is_sliver(struct page_pace *pace, const struct pt_frame *frame);
/* A store's `adjust`, with a struct page_pace as its context. */
void page_point_adjust(void *pace, const struct pt_frame *frame, const struct pt_frame_row *row,
                       struct pt_point *point);

static inline void page_point_drop_peak(struct pt_point *point)
{
    point->low = __builtin_inf();
    point->high = -__builtin_inf();
}

/* False without a value, and if all its intervals were cut short. */
static inline bool page_point_has_peak(struct pt_point point)
{
    return point.seconds > 0 && point.low <= point.high;
}

static inline unsigned page_point_flags(struct pt_point point)
{
    return point.flags | (point.seconds > 0 && !page_point_has_peak(point) ? PAGE_POINT_SLIVER : 0);
}
