/*
 * One side of a row while its runs come in. The noise is that between the runs; or, for the rate of
 * a single run, that between its intervals.
 */
#pragma once

#include "lib/series/store.h"
#include "lib/stats/compare.h"
#include "lib/stats/running.h"
#include "report/diff/result.h"

/* Where a value comes from. */
struct diff_origin {
    uint32_t run;
    bool summary;          /* it is perf stat's mean... */
    uint32_t summary_runs; /* ...of this many runs; 0 if unknown */
    bool cut_short;
};

/* Zeroed, it is empty. */
struct diff_tally {
    struct diff_sample sample;
    struct pt_stats values; /* each value as one run */
    struct pt_stats pooled; /* each summary as all its runs */
    bool spreadless;        /* a summary has no spread */
    bool guessed;           /* a summary has no number of runs */
    double rounding;        /* how far off perf's printed digits can be: the least standard error */
    bool partial, cut_short;
    char *reason;                  /* the first that a partial cell gave, or NULL */
    enum pt_status absence;        /* why a run has no value; PT_MEASURED if all have one */
    double uncounted;              /* the largest share of time lost to multiplexing */
    struct pt_store *intervals;    /* for rates, while the side is being read; or NULL */
    struct pt_estimate within_run; /* what they came to; its `freedom` is 0 if nothing */
};

void diff_tally_deinit(struct diff_tally *tally);
/* The cell's value and spread are multiplied by `factor`. */
struct pt_error *diff_tally_add(struct diff_tally *tally, const struct pt_cell *cell, double factor,
                                const struct diff_origin *origin);
/* Adds an interval in which the row had this rate. */
struct pt_error *diff_tally_add_interval(struct diff_tally *tally, const struct pt_frame *frame,
                                         double rate);
/* After the side's last interval: sets `within_run`, and frees the intervals. */
void diff_tally_end_intervals(struct diff_tally *tally);
/* Why nothing may be concluded from it, or NULL. */
const char *diff_tally_flaw(const struct diff_tally *tally);
struct pt_estimate diff_tally_estimate(const struct diff_tally *tally,
                                       enum diff_evidence *evidence);
/* The change from base to new, and the weaker evidence of the two. False if one has no mean. */
bool diff_tally_compare(const struct diff_tally sides[DIFF_SIDES], struct pt_change *change,
                        enum diff_evidence *evidence);
/* Completes `sample`, and marks the runs that lie far from the others. */
struct pt_error *diff_tally_finish(struct diff_tally *tally);

/* The values that both sides of a row have for one run number. Zeroed, it is empty. */
struct diff_pairing {
    struct pt_pairs pairs;
    size_t next[DIFF_SIDES];
};

/* Takes the values that came since the last call. Each side's are in the order of their runs. */
void diff_pairing_update(struct diff_pairing *pairing, const struct diff_tally sides[DIFF_SIDES]);
