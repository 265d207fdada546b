/*
 * The rows of a comparison that come from memory samples: the c2c totals, and the contended loads
 * by variable and by function. Samples are not in frames, so it reads records.
 */
#pragma once

#include "report/c2c/tally.h"
#include "report/diff/matching.h"

struct diff_contention {
    struct diff_matching *matching;
    bool per_run;
    struct pt_query rows;
    struct c2c_query query;
    struct c2c_tally tally; /* of the open run */
    uint32_t run;           /* the open one */
    bool cut_short, damaged;
    PT_VEC(struct diff_sampled_run) runs[DIFF_SIDES];
};

/* Call it before each side's records. It starts zeroed, and borrows `matching` and `query`. */
void diff_contention_begin(struct diff_contention *contention, struct diff_matching *matching,
                           const struct pt_query *query);
void diff_contention_deinit(struct diff_contention *contention);
/* Takes every record, with the number of its run. */
struct pt_error *diff_contention_put(struct diff_contention *contention, enum diff_side side,
                                     uint32_t run, const struct pt_record *record);
/* After both sides: a name that had no contended load in a run gets a zero for it. */
struct pt_error *diff_contention_finish(struct diff_contention *contention);
