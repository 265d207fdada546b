/*
 * Compares two inputs. Each side is replayed once, for all the queries that the comparison needs.
 * Then the rows are tested, the change is broken down, and the gates are judged.
 */
#pragma once

#include "report/base/inputs.h"
#include "report/diff/gate.h"
#include "report/diff/run_choice.h"
#include "report/summary/page_data.h"

struct diff_request {
    struct inputs files[DIFF_SIDES];     /* one path each; their health is set */
    struct pt_query queries[DIFF_SIDES]; /* they differ only in their time range */
    struct diff_run_choice runs[DIFF_SIDES];
    struct pt_scope_order order; /* for diff_rank; the queries have none */
    bool rates, strict;
    uint64_t summary_runs;
    diff_limits limits;
    struct page_data *pages; /* NULL, or one for each side to fill in */
};

/* `result` starts zeroed, and borrows from the request. Deinit it even after a failure. */
struct pt_error *diff_compare(struct diff_request *request, struct diff_result *result);
