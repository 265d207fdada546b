/*
 * Compares two sides while their records come in. Each side has one replay, for all the queries
 * that the comparison needs. At the end the rows are tested, the change is broken down, and the
 * gates are judged.
 */
#pragma once

#include "report/diff/gate.h"
#include "report/diff/plan.h"
#include "report/diff/run_choice.h"

struct diff_request {
    struct inputs files[DIFF_SIDES];     /* one path each; their health is set */
    struct pt_query queries[DIFF_SIDES]; /* they differ only in their time range */
    struct diff_run_choice runs[DIFF_SIDES];
    struct pt_scope_order order; /* for diff_rank; the queries have none */
    bool rates, strict;
    uint64_t summary_runs;
    diff_limits limits;
    bool pages; /* the results need what a page shows */
    /* Set for a benchmark: the first of `files` has it, and each side's nth run is of round n. */
    const struct diff_plan *plan;
};

struct diff_comparison;

/* It borrows the request, and so do its results. */
struct pt_error *diff_comparison_create(const struct diff_request *request,
                                        struct diff_comparison **comparison);
void diff_comparison_destroy(struct diff_comparison *comparison);

/* Sets the hints that let a source skip what this side does not need. */
struct pt_error *diff_comparison_hint(struct diff_comparison *comparison, enum diff_side side,
                                      struct pt_read_options *options);
/* Unless they are of a benchmark, all of the base's records come first. */
struct pt_error *diff_comparison_put(struct diff_comparison *comparison, enum diff_side side,
                                     const struct pt_record *record);
/* After the side's last segment, if it had any or was asked for hints. */
struct pt_error *diff_comparison_end(struct diff_comparison *comparison, enum diff_side side);

/*
 * Between two rounds of a benchmark: only the changes, the gates and `wants_rounds`. It takes the
 * same time however many rounds there have been. The result is valid until the next record.
 */
struct pt_error *diff_comparison_look(struct diff_comparison *comparison,
                                      struct diff_result *result);
/* Call it once. The result may have labels and doubts already; deinit it even after a failure. */
struct pt_error *diff_comparison_finish(struct diff_comparison *comparison,
                                        struct diff_result *result);
