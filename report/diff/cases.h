/*
 * Compares each case of a benchmark with the first, round by round. It gives every comparison the
 * runs of the base, and those of one other case.
 */
#pragma once

#include "report/diff/comparison.h"

/* Zeroed, it is empty. */
struct diff_cases {
    const struct diff_request *request;
    PT_VEC(struct diff_comparison *) comparisons; /* one, if the base is the only case */
    bool has_runs;
};

/* The request has a plan. */
struct pt_error *diff_cases_begin(struct diff_cases *cases, const struct diff_request *request);
void diff_cases_deinit(struct diff_cases *cases);
/* Takes the segments of whole rounds. `index` is that of their case in the plan. */
struct pt_error *diff_cases_put(struct diff_cases *cases, size_t index,
                                const struct pt_record *record);
/* As those of diff_comparison. It is an error to finish without a round. */
struct pt_error *diff_cases_look(struct diff_cases *cases, diff_results *results);
struct pt_error *diff_cases_finish(struct diff_cases *cases, diff_results *results);
