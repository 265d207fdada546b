/* What the context adds to a text report: the lines of its summary, and its levels' ranges. */
#pragma once

#include "report/render/out.h"
#include "report/summary/context_summary.h"

/* Nothing, if there are none. */
void context_text_show(const struct context_summary *summary, struct out *out);
/* Goes on the row's line. Nothing, unless it is a level of the context that has changed. */
void context_text_add_range(const struct pt_frame_row *row, struct out *out);
