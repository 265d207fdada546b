/* Matches the frames of both sides into rows. */
#pragma once

#include "lib/replay/replay.h"
#include "report/diff/gaps.h"
#include "report/diff/names.h"
#include "report/diff/tally.h"

struct diff_entry {
    struct diff_row row;           /* only what names it */
    struct diff_identity identity; /* of an event */
    uint32_t repeat;               /* an event can be listed twice */
    uint64_t last_frame;
    double interval_sum; /* of a metric's values in the run's intervals so far */
    uint64_t interval_count;
    bool grows; /* a metric that adds up over time, which has no meaning among rates */
    struct diff_tally sides[DIFF_SIDES];
};

/* Set the first three members and zero the rest. */
struct diff_matching {
    struct diff_names *names;
    bool rates;
    uint32_t summary_runs; /* for a perf stat summary that does not say */
    PT_VEC(struct diff_entry) entries;
    struct pt_keys keys, strings;
    uint64_t frames;
};

/* One side's way into a matching. Set the first five members and zero the rest. */
struct diff_collector {
    struct diff_matching *matching;
    enum diff_side side;
    const struct pt_query *query;
    /* The side's gaps, to add rows for elapsed time, CPU time and memory; else NULL. */
    const struct diff_gaps *gaps;
    bool intervals; /* its records must come just before those of the collector of the totals */
    struct pt_query replayed;
    uint32_t run;
    uint64_t start_ns, end_ns, window; /* of the latest frame */
};

void diff_matching_deinit(struct diff_matching *matching);
/* Finds or adds the entry with the run, window, strings, kind, identity and repeat of `like`. */
struct pt_error *diff_matching_find(struct diff_matching *matching, struct diff_entry *like,
                                    struct diff_entry **entry);
/* A replay that feeds the matching run by run. With `intervals` set, it feeds the bands of rates.
 */
struct pt_error *diff_collector_replay(struct diff_collector *collector, const struct pt_log *log,
                                       struct pt_sink **replay);
