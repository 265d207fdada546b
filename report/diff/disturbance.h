/*
 * Names the rounds in which something outside a case slowed its run down. That is so if the run
 * took unusually long, and the context shows a delay, such as waiting for a CPU, that is longer
 * than usual by at least half as much.
 */
#pragma once

#include "lib/replay/replay.h"
#include "report/diff/result.h"

/* Of one case. Zeroed, it is empty. */
struct diff_disturbance {
    PT_VEC(struct diff_delays) runs;
    pt_strings names;
    struct pt_keys unmatched;
};

/* Has the replay fill it in. Call it on hearing that the first run begins, with this schema. */
struct pt_error *diff_disturbance_attach(struct diff_disturbance *disturbance,
                                         const struct pt_schema *schema, struct pt_sink *replay);
void diff_disturbance_deinit(struct diff_disturbance *disturbance);
/* Adds a remark, if there are such rounds. */
struct pt_error *diff_disturbance_report(const struct diff_disturbance *disturbance,
                                         enum diff_side side, struct diff_result *result);
