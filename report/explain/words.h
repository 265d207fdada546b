/*
 * A finding in words. A task "accounts for" a change, which is arithmetic. Nothing here says that
 * one thing caused another, because counts cannot show that.
 */
#pragma once

#include "lib/base/buf.h"
#include "report/explain/result.h"

/* Appends "310k/s", "38%" or "1.2 GiB". */
void words_value(struct pt_buf *text, const struct explain_row *row, double value);
/* Sets the finding's `text` and `who_text`. */
struct pt_error *words_describe(struct explain_finding *finding, struct pt_arena *arena);
