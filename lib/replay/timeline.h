/* Decides which run a segment belongs to, and which window an interval. */
#pragma once

#include "lib/model/snapshot.h"
#include "lib/replay/query.h"

/* Zeroed, it is before the first run. */
struct pt_timeline {
    uint32_t run; /* from 1 */
    uint64_t run_id;
    uint32_t part;
    bool started; /* the run has had a snapshot */
    uint64_t time_ns;
};

struct pt_step {
    enum {
        PT_STEP_SKIP,  /* no interval ends here, or none that the query wants */
        PT_STEP_COUNT, /* an interval */
        PT_STEP_GAP,   /* an interval whose counts are lost */
    } kind;
    uint64_t start_ns, end_ns;
    uint64_t window; /* equal for the intervals that `window_ns` merges */
};

/* Call it as each segment begins. A run's segments in the wrong order are an error. */
struct pt_error *pt_timeline_begin(struct pt_timeline *timeline, const struct pt_schema *schema,
                                   bool *new_run);
struct pt_step pt_timeline_step(struct pt_timeline *timeline, const struct pt_query *query,
                                const struct pt_snapshot *snapshot);
