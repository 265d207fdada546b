/*
 * The layouts of perf stat: its text, its columns (-x) and its JSON lines (-j). `report` has the
 * last two. `stat` has all three, and also follows perf in what stands around the rows.
 */
#pragma once

#include "report/render/view.h"

/* Which rows an event has on a CPU with several types of core. */
enum perf_core_rows {
    PERF_TYPES_AND_TOTAL,
    PERF_TYPES_ONLY,
    PERF_TOTAL_ONLY,
};

/* All is borrowed. */
struct perf_style {
    const char *separator; /* -x; without it or `json`, the layout is text */
    bool json;

    /* The rest is for `stat`, which sets a title. */
    const char *title;          /* what follows "Performance counter stats for" */
    const char *cgroup;         /* the only one that was counted, if the scope is something else */
    pt_strings cgroup_of_event; /* used if there is one for each event: its only row is there */
    enum perf_core_rows core_rows;
    bool summary, unlabelled_summary; /* totals after the intervals */
    bool mean;  /* one was asked for, so the spread has a column even if only one run ends */
    bool table; /* each run's elapsed time */
    bool metrics_only, ungrouped_digits, clear_screen, raw_readings;
    bool no_counts, no_zeros;
    bool cpu_times; /* the command's, in the footer */
};

/* The JSON key of the scope's column, such as "core"; NULL if it has none. */
const char *view_perf_scope_key(enum pt_scope scope);
/* It does not use the setup's separator. */
struct pt_error *view_perf_create_styled(const struct view_setup *setup,
                                         const struct perf_style *style, struct view **view);
