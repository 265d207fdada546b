/*
 * How a page's stores take their points. An interval that a mark or the end cut short has a wild
 * rate, so it adds its count but sets no low or high. A metric whose divisor is 0, as for a program
 * that sleeps, has no value but lacks nothing. A level has the low, mean and high of its readings.
 */
#pragma once

#include "lib/series/pace.h"

enum page_point_flag {
    PAGE_POINT_NO_DIVISOR = PT_POINT_MISSING << 1,
    PAGE_POINT_SLIVER = PT_POINT_MISSING << 2, /* only from page_point_flags */
};

/* A store's `adjust`, with a struct pt_pace as its context. */
void page_point_adjust(void *pace, const struct pt_frame *frame, const struct pt_frame_row *row,
                       struct pt_point *point);

static inline unsigned page_point_flags(struct pt_point point)
{
    return point.flags | (point.seconds > 0 && !pt_point_has_peak(point) ? PAGE_POINT_SLIVER : 0);
}
