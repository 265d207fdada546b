/* Were the runs comparable? Keeps what each segment says of its machine, command and events. */
#pragma once

#include "lib/model/stream.h"
#include "lib/replay/timeline.h"
#include "report/diff/names.h"
#include "report/diff/result.h"

/* Set the first two members and zero the rest. */
struct diff_setting {
    struct diff_names *names;
    uint32_t summary_runs; /* for a perf stat summary that does not say */
    struct {
        struct pt_timeline timeline;
        uint32_t runs, segments, failures;
        bool runs_unknown;
    } sides[DIFF_SIDES];
    struct pt_keys topics, strings, claim_keys, variant_keys;
    PT_VEC(struct diff_topic) facts;      /* for each of `topics` */
    PT_VEC(struct diff_claim) claims;     /* the distinct values of the facts */
    PT_VEC(struct diff_variant) variants; /* the distinct events */
};

void diff_setting_deinit(struct diff_setting *setting);
struct pt_error *diff_setting_put(struct diff_setting *setting, enum diff_side side,
                                  const struct pt_record *record);
/*
 * Sets the numbers of runs, and adds differences and warnings. `unlike`: an event was counted in
 * one mode here and in another there, so no metric can be trusted to mean the same.
 */
struct pt_error *diff_setting_report(const struct diff_setting *setting, struct diff_result *result,
                                     bool *unlike);
