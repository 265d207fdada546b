/*
 * Follows runs and time through the records. A new segment either continues the current run, as a
 * rotated file does, or begins the next. Each snapshot then ends an interval, ends a gap, or is
 * passed over because it is a base or outside the time range.
 */
#pragma once

#include "lib/model/range.h"
#include "lib/model/snapshot.h"
#include "lib/replay/query.h"

/* Zeroed, it is before the first run. */
struct pt_timeline {
    uint32_t run; /* from 1 */
    uint64_t run_id, epoch_ns;
    uint32_t part;
    struct pt_range range; /* of the latest segment */
    bool cut;              /* that was cut by time */
    bool joining;          /* another cut of the run has begun, and has had no snapshot yet */
    bool overlaps;         /* such a cut's first snapshot was earlier than the one before it */
    bool started;          /* the run has had a snapshot */
    bool undated;          /* a query asked for the wall clock, which the run does not have */
    uint64_t time_ns;
    const struct pt_schema *schema; /* of the latest segment, while that is open */
};

struct pt_step {
    enum {
        PT_STEP_SKIP,  /* no interval ends here, or none that the query wants */
        PT_STEP_COUNT, /* an interval */
        PT_STEP_GAP,   /* an interval whose counts are lost */
    } kind;
    uint64_t start_ns, end_ns;
    uint64_t shift_ns; /* see pt_query_shift */
};

/* Equal for the intervals that `window_ns` merges: those whose midpoints are in one window. */
static inline uint64_t pt_step_window(const struct pt_step *step, uint64_t window_ns)
{
    uint64_t middle_ns = step->start_ns + (step->end_ns - step->start_ns) / 2;
    return window_ns ? (step->shift_ns + middle_ns) / window_ns : 0;
}

/*
 * Call it as each segment begins. A run's segments or cuts in the wrong order are an error. So is
 * a `query` that chooses by time, if the segment has no times; it may be NULL.
 */
struct pt_error *pt_timeline_begin(struct pt_timeline *timeline, const struct pt_query *query,
                                   const struct pt_schema *schema, bool *new_run);
/* Fails if the query has needed the run's date, and it has none. */
struct pt_error *pt_timeline_check_date(const struct pt_timeline *timeline);
/* The same; and if the snapshots have shown two cuts to overlap, though their ranges did not. */
struct pt_error *pt_timeline_check(const struct pt_timeline *timeline);
/* The query's range in the open segment. Check the timeline afterwards. */
struct pt_range pt_timeline_range(struct pt_timeline *timeline, const struct pt_query *query);
struct pt_step pt_timeline_step(struct pt_timeline *timeline, const struct pt_query *query,
                                const struct pt_snapshot *snapshot);
