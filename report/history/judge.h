/*
 * The verdicts of a history, and its gates. The values of each stretch of points are a series of
 * their own, so a change of machine is never taken for a step.
 */
#pragma once

#include "report/diff/gate.h"
#include "report/history/result.h"

/* Adds a gate for each limit, and then drops the series that were counted at no point. */
struct pt_error *history_judge(const diff_limits *limits, struct history *history);
/* What a limit says of a step that is known. */
enum diff_outcome history_outcome(const struct diff_limit *limit, const struct pt_trend_step *step,
                                  bool strict);
