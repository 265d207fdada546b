/*
 * Breaks a change in CPU time down by factor, thread, CPU and phase. It adds a query for each way
 * to the replay of a side, and drops the ways that the input was not recorded for.
 */
#pragma once

#include "report/diff/matching.h"

enum {
    DIFF_SPLITS = 4 /* all together, and by thread, CPU and phase */
};

struct diff_breakdown {
    pt_strings events[DIFF_SIDES];
    struct pt_arena arena;
    bool cpu_wide;
    struct diff_split {
        struct diff_matching matching;
        struct diff_collector collectors[DIFF_SIDES];
        bool impossible; /* a side was not recorded that way */
    } splits[DIFF_SPLITS];
};

/*
 * Adds its queries to the replay that `like` collects, on hearing that its first run begins with
 * this schema. The breakdown starts zeroed.
 */
struct pt_error *diff_breakdown_attach(struct diff_breakdown *breakdown,
                                       const struct diff_collector *like,
                                       const struct pt_schema *schema, struct pt_sink *replay);
void diff_breakdown_deinit(struct diff_breakdown *breakdown);

/* Adds nothing if the change is small, within the noise, or rests on partial counts. */
struct pt_error *diff_breakdown_report(const struct diff_breakdown *breakdown,
                                       struct diff_result *result);
