/* Why did CPU time change? Replays the clock, cycles and instructions a few more ways. */
#pragma once

#include "lib/model/stream.h"
#include "report/diff/matching.h"

enum {
    DIFF_SPLITS = 4 /* all together, and by thread, CPU and phase */
};

struct diff_explainer {
    const struct pt_query *query;
    pt_strings events;
    struct pt_arena arena;
    bool started, cpu_wide;
    struct diff_split {
        struct diff_matching matching;
        struct diff_collector collector;
        struct pt_query query;
        struct pt_sink *replay;
        bool impossible; /* a side was not recorded that way */
    } splits[DIFF_SPLITS];
};

/* Call it before each side's records. It starts zeroed, and borrows `query`. */
void diff_explainer_begin(struct diff_explainer *explainer, const struct diff_matching *like,
                          enum diff_side side, const struct pt_query *query);
void diff_explainer_deinit(struct diff_explainer *explainer);
struct pt_error *diff_explainer_put(struct diff_explainer *explainer,
                                    const struct pt_record *record);
/* Adds nothing if the change is small, within the noise, or rests on partial counts. */
struct pt_error *diff_explain(const struct diff_explainer *explainer, struct diff_result *result);
