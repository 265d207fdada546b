/*
 * A finding in words. A task "accounts for" a change, which is arithmetic. Nothing here says that
 * one thing caused another, because counts cannot show that.
 */
#pragma once

#include "report/explain/result.h"

/* Sets the finding's `text` and `who_text`. */
struct pt_error *words_describe(struct explain_finding *finding, struct pt_arena *arena);
