/* The line above a text report's rows, which says what they count, where and when. */
#pragma once

#include "lib/base/buf.h"
#include "lib/model/frame.h"
#include "lib/replay/query.h"

/* Appends it, for the first frame below it. `fleet`: the input has several hosts. */
void text_title(struct pt_buf *text, const struct pt_query *query, const struct pt_frame *frame,
                bool fleet);
