/*
 * What a benchmark's times come to: whether they are precise yet, which case is faster and why, and
 * whether the first runs were slow.
 */
#pragma once

#include "report/diff/result.h"

/* Sets `wants_rounds`: for the gates if there are any, else for a precise elapsed time. */
void diff_timing_check(struct diff_result *result);
/* After that: sets the `summary`, and adds remarks. */
struct pt_error *diff_timing_describe(struct diff_result *result);
