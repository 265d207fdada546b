/*
 * Replays files into a view. The input may still be being written, so rows are shown whenever it
 * pauses, and Ctrl-C ends the report with what has come.
 */
#pragma once

#include "report/base/inputs.h"
#include "report/render/view.h"

/*
 * Replays the files into the view, and finishes and frees it. The output is flushed whenever the
 * input has to be waited for. With `follow`, files are followed as they grow.
 */
struct pt_error *cli_show(struct inputs *files, const struct pt_query *query, bool follow,
                          struct view *view, struct out *out);
