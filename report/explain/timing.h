/*
 * A long input is searched in slots of many intervals. This looks at the intervals around one
 * finding again, to give its start and end exactly, and its values for that time alone. It keeps
 * only running sums, so the length of the finding does not matter.
 */
#pragma once

#include "report/explain/result.h"

struct timing {
    struct explain_finding *finding;
    struct pt_span around;  /* empty if the finding is exact already */
    struct pt_span at_next; /* around the shifts at which its shifts end, which can be far off */
    PT_VEC(struct timing_search) searches;
    struct pt_keys series;
    PT_VEC(uint32_t) last_search; /* for each of `series` */
};

void timing_init(struct timing *timing, struct explain_finding *finding,
                 const struct explain_timeline *timeline);
void timing_deinit(struct timing *timing);
/* Takes an interval, at that time on the finding's timeline. */
struct pt_error *timing_add(struct timing *timing, const struct pt_frame *frame,
                            struct pt_span span, bool is_context);
void timing_finish(struct timing *timing);
