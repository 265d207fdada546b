/*
 * Finds what happened in a recording. The first pass keeps every series over time, in which changes
 * are then looked for. A second pass looks closely at the findings: exactly when, and who.
 */
#pragma once

#include "report/base/inputs.h"
#include "report/explain/queries.h"
#include "report/explain/silence.h"
#include "report/summary/conditions.h"

struct explain_request {
    const struct pt_query *query; /* the time range, the events, the metrics and the scope */
    bool all;                     /* every finding that is not noise */
};

/* The files may be read twice. Free the result even after a failure. */
struct pt_error *explain(struct inputs *files, const struct explain_request *request,
                         struct explain_result *result);

/* The same in steps, where the first pass is part of another replay. Zeroed, it can be deinited. */
struct explainer {
    bool all;
    struct explain_queries queries;
    struct pt_sink *replay;
    struct timelines timelines;
    struct silence silence;
    struct conditions conditions;
    explain_rows rows;
};

/* The replay has the request's time range. The explainer must not move. */
struct pt_error *explainer_attach(struct explainer *explainer,
                                  const struct explain_request *request, struct pt_sink *replay,
                                  struct explain_result *result);
/* Call it after the replay's last record, before that is destroyed. It may read the files again. */
struct pt_error *explainer_finish(struct explainer *explainer, const struct inputs *files);
void explainer_deinit(struct explainer *explainer);
