/*
 * Remembers the ids of the runs that a replay has read. A run that comes again after another has
 * been given twice, or has its files in the wrong order. Either would make a mean wrong without
 * showing it, so the user is told.
 */
#pragma once

#include "lib/replay/timeline.h"

/* Zeroed, it has none. */
struct pt_seen_runs {
    struct pt_keys ids;
    PT_VEC(bool) in_pieces; /* for each: it had several parts, or was cut by time */
    bool warned_twice, warned_of_ranges;
};

void pt_seen_runs_deinit(struct pt_seen_runs *seen);
/*
 * Takes the timeline before and after a segment began. Pieces of one run with another between
 * them are an error. `mean_log` is NULL unless the runs will be averaged.
 */
struct pt_error *pt_seen_runs_add(struct pt_seen_runs *seen, const struct pt_timeline *before,
                                  const struct pt_timeline *after, const struct pt_log *mean_log);
