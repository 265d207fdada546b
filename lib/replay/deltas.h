/*
 * A recording has running totals, and a report needs what was counted in a window. This keeps each
 * series' last reading, and adds up how much it has grown since the window began. The sums are
 * exact, and are not yet scaled for multiplexing. It also notes when a series was unread, absent or
 * went backwards.
 */
#pragma once

#include "lib/base/vec.h"
#include "lib/model/schema.h"
#include "lib/model/snapshot.h"

/* When a gauge's series was last seen, as intervals of the segment from 1; 0 if never. */
struct pt_level {
    uint64_t read, existed;
};

/* Zeroed, it is at the start of a segment. The vectors have an item for each series. */
struct pt_deltas {
    PT_VEC(struct pt_reading) last; /* loaded */
    PT_VEC(struct pt_reading) sums; /* in the window; of a gauge, `value` is the last level */
    PT_VEC(uint32_t) loads;         /* the intervals in which it was loaded */
    /*
     * The pt_state bits of the window's intervals together, but PT_BEHIND only of its start.
     * PT_INCOMPLETE also marks a gap, and a counter that went backwards.
     */
    PT_VEC(uint8_t) marks;
    PT_VEC(uint8_t) states; /* at the last snapshot */
    PT_VEC(uint8_t) gauges;
    PT_VEC(struct pt_level) levels; /* only those of gauges are used */

    uint64_t intervals;    /* added so far, which gaps are not */
    uint64_t window_after; /* of those, the ones before the window */

    PT_VEC(uint32_t) backwards; /* the series that went backwards in the latest interval */
};

void pt_deltas_deinit(struct pt_deltas *deltas);
/* Makes room for the schema's series. Call it before the others whenever there may be new ones. */
struct pt_error *pt_deltas_grow(struct pt_deltas *deltas, const struct pt_schema *schema);
/* Adds so many intervals, which end at `snapshot`. Several must be as struct pt_deferred says. */
void pt_deltas_add(struct pt_deltas *deltas, const struct pt_snapshot *snapshot,
                   uint32_t intervals);
/* Whether no sum can overflow in deferred intervals, where it would matter in which. */
bool pt_deltas_have_room(const struct pt_deltas *deltas);
/* Moves on to `snapshot` without counting. With `lost`, every series misses that interval. */
void pt_deltas_skip(struct pt_deltas *deltas, const struct pt_snapshot *snapshot, bool lost);
/* Whether a gauge that was read at the window's end is not read at `snapshot`. */
bool pt_deltas_level_ends(const struct pt_deltas *deltas, const struct pt_snapshot *snapshot,
                          size_t series);
/* Starts the next window. */
void pt_deltas_clear(struct pt_deltas *deltas);
