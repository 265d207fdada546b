/*
 * Finds what happened in a recording. The first pass keeps every series over time, in which changes
 * are then looked for. A second pass looks closely at the findings: exactly when, and who.
 */
#pragma once

#include "lib/replay/query.h"
#include "report/base/inputs.h"
#include "report/explain/result.h"

struct explain_request {
    const struct pt_query *query; /* the time range, the events, the metrics and the scope */
    bool all;                     /* every finding that is not noise */
};

/* The files may be read twice. Free the result even after a failure. */
struct pt_error *explain(struct inputs *files, const struct explain_request *request,
                         struct explain_result *result);
