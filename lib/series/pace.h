/*
 * Tells the intervals that a mark or the end cut short from the usual ones. Their rates are wild,
 * so they add their counts to a slot, but should set no low or high.
 */
#pragma once

#include "lib/series/store.h"

/* How long the intervals of one query usually are. */
struct pt_pace {
    uint64_t window_ns; /* of the query; zero the rest */
    uint64_t usual_ns, latest_end_ns;
    bool is_short; /* the latest interval */
};

/* Whether the frame's interval was cut short. Frames come in order of time. */
bool pt_pace_is_short(struct pt_pace *pace, const struct pt_frame *frame);

static inline void pt_point_drop_peak(struct pt_point *point)
{
    point->low = __builtin_inf();
    point->high = -__builtin_inf();
}

/* False without a value, and if all its intervals were cut short. */
static inline bool pt_point_has_peak(struct pt_point point)
{
    return point.seconds > 0 && point.low <= point.high;
}
