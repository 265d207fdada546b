/*
 * One query's part of a replay: its events, its scopes and the windows that it is adding up. What
 * does not depend on the query is the replay's, and is only read here. The exception is the deltas,
 * which queries share if their windows end at the same moments. So an interval is taken in two
 * steps, between which the replay adds it to the deltas once for all of them.
 */
#pragma once

#include "lib/model/stream.h"
#include "lib/replay/context_sums.h"
#include "lib/replay/frame_rows.h"
#include "lib/replay/incidents.h"
#include "lib/replay/runs.h"
#include "lib/replay/shared_deltas.h"
#include "lib/replay/window_sums.h"

/* Where the input is. */
struct pt_position {
    const struct pt_schema *schema; /* the open segment's, or else a copy of the last */
    struct pt_timeline timeline;
    struct pt_incident_index incidents;
    struct pt_run_state {
        bool unfinished, has_gap;
        bool headless; /* its first segment was not given */
        bool on_clock; /* it is a stretch of its host's timeline, if it has a date */
    } run;
    struct pt_row_ids *ids;
    bool counted, has_events, has_context, has_samples; /* in any run so far */
    /* From a snapshot until the next record: */
    const struct pt_record *record;
    struct pt_step step;
};

/* Whether a segment that asks for the wall clock has the times for it. */
static inline bool pt_can_be_on_clock(const struct pt_schema *schema)
{
    return schema->epoch_ns && !(schema->flags & (PT_SCHEMA_NO_TIME | PT_SCHEMA_MEAN));
}

/* Set the first five members, zero the rest, and init it. */
struct pt_answer {
    struct pt_query query;
    struct pt_log log;
    struct pt_frame_sink out;
    struct pt_position *input;
    struct pt_shared_deltas *shared;

    bool stale_layout; /* it still has the scopes of earlier segments */
    bool stale_rows;
    bool has_cpu; /* the run has one of the query's */
    bool warned_backwards, warned_printed;
    struct pt_catalog catalog;
    struct pt_layout layout;
    struct pt_context_sums context;
    struct pt_finisher finisher;
    struct pt_ranking ranking;
    struct pt_frame_rows rows;
    struct pt_runs *runs; /* NULL if each run's frames go straight out */

    /* Totals by phase have a window for each of `phases`; all else uses only the first. */
    PT_VEC(struct pt_window_sums) windows;
    struct pt_keys phases;
    uint32_t current, phase; /* where the deltas will go, and the segment's number for its phase */
    uint32_t previous;       /* what `current` was for the interval before */
    uint64_t window;
    uint64_t gap_ns; /* over time: where the window's first gap starts, or UINT64_MAX */
    bool pending;    /* the deltas have intervals */

    PT_VEC(struct pt_cell) scope_cells;   /* of one scope, on its way into "(others)" */
    PT_VEC(uint32_t) slot_of_group;       /* or PT_NONE; for each of a record's subtotals */
    PT_VEC(struct pt_subtotal) subtotals; /* for each slot */
};

/* Deinit even after a failure. It must not move. */
struct pt_error *pt_answer_init(struct pt_answer *answer);
void pt_answer_deinit(struct pt_answer *answer);

struct pt_error *pt_answer_begin_segment(struct pt_answer *answer);
/* Takes in what the schema has gained. */
struct pt_error *pt_answer_grow(struct pt_answer *answer);
/* Before and after the step goes into the deltas. The first fails if no series fits the query. */
struct pt_error *pt_answer_begin_step(struct pt_answer *answer);
struct pt_error *pt_answer_end_step(struct pt_answer *answer);
struct pt_error *pt_answer_end_segment(struct pt_answer *answer);
struct pt_error *pt_answer_end_run(struct pt_answer *answer);
/* Ends the last run, and sends the mean if there is one. */
struct pt_error *pt_answer_finish(struct pt_answer *answer);

/* Up to when, from the latest step on, intervals may come as one; 0 if they may not. */
uint64_t pt_answer_merges_until(const struct pt_answer *answer);
/* Whether intervals that a source has scaled and added up will do, for the schema as it is. */
bool pt_answer_takes_subtotals(const struct pt_answer *answer);
