/* Were the runs comparable? Keeps what each segment says of its machine, command and events. */
#pragma once

#include "lib/model/stream.h"
#include "lib/replay/timeline.h"
#include "report/diff/endings.h"
#include "report/diff/modes.h"

/* Set `modes.names`, `summary_runs` and each side's `read_in_part`, and zero the rest. */
struct diff_setting {
    struct diff_modes modes;
    uint32_t summary_runs; /* for a perf stat summary that does not say */
    struct {
        struct pt_timeline timeline;
        bool read_in_part;  /* a time range may keep the last snapshots from coming */
        uint64_t latest_ns; /* the time of the segment's latest snapshot */
        uint32_t runs;
        bool runs_unknown;
    } sides[DIFF_SIDES];
    struct diff_endings endings;
    struct pt_keys topics, strings, claim_keys;
    PT_VEC(struct diff_topic) facts;  /* for each of `topics` */
    PT_VEC(struct diff_claim) claims; /* the distinct values of the facts */
};

void diff_setting_deinit(struct diff_setting *setting);
struct pt_error *diff_setting_put(struct diff_setting *setting, enum diff_side side,
                                  const struct pt_record *record);
/* Sets the numbers of runs, and adds differences, warnings and doubts. */
struct pt_error *diff_setting_report(const struct diff_setting *setting,
                                     struct diff_result *result);
