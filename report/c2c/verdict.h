/* Tells false sharing from true, by who touched and who wrote each offset. */
#pragma once

#include "lib/base/buf.h"
#include "report/c2c/result.h"

/* Sets the line's `verdict` and `thread_count` from its offsets, and appends the evidence. */
struct pt_error *c2c_judge(struct c2c_line *line, struct pt_buf *evidence);
