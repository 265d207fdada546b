/* Reads both sides, each once, and works out the whole result. */
#pragma once

#include "report/cli/rows.h"
#include "report/diff/gate.h"

struct diff_request {
    struct inputs files[DIFF_SIDES];     /* one path each; their health is set */
    struct pt_query queries[DIFF_SIDES]; /* they differ only in their time range */
    bool rates, strict;
    uint64_t summary_runs;
    diff_limits limits;
    struct pt_sink *extras[DIFF_SIDES]; /* NULL, or each gets its side's records too */
};

/* `result` starts zeroed, and borrows from the request. Deinit it even after a failure. */
struct pt_error *diff_compare(struct diff_request *request, struct diff_result *result);
