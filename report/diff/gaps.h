/* The stretches of a side's runs that are lost. A frame's duration leaves them out. */
#pragma once

#include "lib/model/frame.h"
#include "lib/model/stream.h"
#include "lib/replay/timeline.h"

/* Zeroed, it is empty. */
struct diff_gaps {
    struct pt_timeline timeline;
    PT_VEC(struct diff_gap) list;
};

void diff_gaps_deinit(struct diff_gaps *gaps);
/* Give it each record before the replay gets it. Only gaps in the query's range are kept. */
struct pt_error *diff_gaps_put(struct diff_gaps *gaps, const struct pt_query *query,
                               const struct pt_record *record);
/* Whether the frame's duration may lack some of its time. */
bool diff_gaps_shorten(const struct diff_gaps *gaps, const struct pt_query *query,
                       const struct pt_frame *frame);
