/*
 * Whether the runs were comparable. It keeps what each segment says of its machine, command and
 * events, and reports whatever has more than one value.
 */
#pragma once

#include "lib/model/frame.h"
#include "report/diff/endings.h"
#include "report/diff/modes.h"

/* Set `modes.names`, `summary_runs` and each side's `read_in_part`, and zero the rest. */
struct diff_conditions {
    struct diff_modes modes;
    uint32_t summary_runs; /* for a perf stat summary that does not say */
    struct {
        bool read_in_part; /* a time range may keep the last snapshots from coming */
        uint32_t runs, last_run;
        bool runs_unknown;
        bool on_clock; /* the latest run is, and so a next one that is too adds no run */
    } sides[DIFF_SIDES];
    struct diff_endings endings;
    struct pt_keys names, strings, value_keys;
    PT_VEC(struct diff_fact) facts;          /* for each of `names` */
    PT_VEC(struct diff_fact_value) distinct; /* the distinct values of the facts */
};

void diff_conditions_deinit(struct diff_conditions *conditions);
struct pt_error *diff_conditions_hear(struct diff_conditions *conditions, enum diff_side side,
                                      const struct pt_announcement *announcement);
/* Sets the numbers of runs, and adds differences, warnings and doubts. */
struct pt_error *diff_conditions_report(const struct diff_conditions *conditions,
                                        struct diff_result *result);
