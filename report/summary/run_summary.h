/*
 * What the text of a total tells besides its counts: the command's CPU time and memory over the
 * runs, and whether it failed.
 */
#pragma once

#include "lib/replay/replay.h"
#include "lib/stats/running.h"

/* Zeroed, it is empty. */
struct run_summary {
    const struct pt_query *query;
    struct pt_stats user_ns, system_ns, max_rss_kib;
    bool has_cases; /* those three then mix different commands */
    uint32_t failed_runs;
    uint64_t failed_status; /* the last that was not 0 */
    struct pt_keys hosts;   /* two at most */
};

/* Has the replay of `query` fill it in. */
struct pt_error *run_summary_attach(struct run_summary *summary, const struct pt_query *query,
                                    struct pt_sink *replay);
void run_summary_deinit(struct run_summary *summary);
