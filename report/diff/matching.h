/*
 * Matches the frames of both sides into rows. Two cells are of one row if they have the same
 * identity (lib/model/row_id.h), and the same run, phase and window where rows are split by those.
 * Elapsed time, CPU time and peak memory become rows too, whether they are facts of a recording or
 * events of perf.
 */
#pragma once

#include "lib/replay/replay.h"
#include "report/diff/names.h"
#include "report/diff/tally.h"

struct diff_entry {
    struct diff_row row;           /* only what names it */
    struct diff_identity identity; /* of an event */
    bool is_repeat;                /* an event can be listed twice */
    double interval_sum;           /* of a metric's values in the run's intervals so far */
    uint64_t interval_count;
    uint32_t modes; /* of a metric: a bit for each mode in which it has had a value */
    bool grows;     /* a metric that adds up over time, which has no meaning among rates */
    struct diff_tally sides[DIFF_SIDES];
    struct diff_pairing pairing;
};

/* Set the first five members and zero the rest. */
struct diff_matching {
    struct diff_names *names;
    struct pt_row_ids *ids;
    bool rates;
    uint32_t summary_runs; /* for a perf stat summary that does not say */
    const enum pt_stopping
        *paired; /* set if runs of one number are a pair: how they came to an end */
    PT_VEC(struct diff_entry) entries;
    diff_spellings spellings;
    struct pt_keys keys, spelling_keys, strings;
};

/* Takes one side's frames into the rows. Set the first five members and zero the rest. */
struct diff_collector {
    struct diff_matching *matching;
    enum diff_side side;
    struct pt_query query; /* the rows that were asked for */
    bool resources;        /* add rows for elapsed time, CPU time and memory */
    uint32_t runs_before;  /* those of the input that come before the chosen ones */
    uint32_t run;
    uint64_t start_ns, end_ns, window; /* of the latest frame */
    uint64_t origin_ns; /* where the range starts, on the clock that the windows are on */
};

void diff_matching_deinit(struct diff_matching *matching);
/* Finds or adds a row that is about the whole machine or command, and is known by its name. */
struct pt_error *diff_matching_find(struct diff_matching *matching, const struct diff_row *like,
                                    struct diff_entry **entry);

/* As diff_tally_compare, but in pairs if the matching has them and every run has its partner. */
bool diff_entry_compare(const struct diff_matching *matching, const struct diff_entry *entry,
                        struct pt_change *change, enum diff_evidence *evidence);

/* The query whose frames diff_collect_frame takes. */
struct pt_query diff_collector_query(const struct diff_collector *collector);
struct pt_error *diff_collect_frame(void *collector, const struct pt_frame *frame);
/* For rates: the frames of the same query by interval. A run's must come before its total. */
struct pt_error *diff_collect_interval(void *collector, const struct pt_frame *frame);
