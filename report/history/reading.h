/*
 * Reads the files of a history, one at a time, and gives each run to its point and its case. A file
 * that cannot be read is a point without values.
 */
#pragma once

#include "lib/replay/query.h"
#include "report/base/inputs.h"
#include "report/history/result.h"

/*
 * Fills in the points, and the series without their verdicts. `by` is the key of a note, or NULL.
 * It is an error if no file can be read. Deinit the history even after a failure.
 */
struct pt_error *history_read(const struct inputs *files, const struct pt_query *query,
                              const char *by, struct history *history);
