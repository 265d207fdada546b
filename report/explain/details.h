/* The second pass, which looks closely at the findings: exactly when each was, and who did it. */
#pragma once

#include "report/base/inputs.h"
#include "report/explain/queries.h"
#include "report/explain/timelines.h"

/*
 * Completes the findings of the timelines' result; with `all`, also those that matter little. It
 * reads the files only if it has to, and repeats no warnings.
 */
struct pt_error *details_find(const struct timelines *timelines, struct explain_queries *queries,
                              const struct inputs *files, bool all);
