/*
 * The id and part that a segment gets in a cut. Cuts of one run must share an id to be one
 * timeline, so a run that has none gets one that follows from its first interval.
 */
#pragma once

#include "lib/model/snapshot.h"
#include "lib/replay/timeline.h"

/* Zeroed, it is before the first run. */
struct run_id {
    uint64_t id;
    uint32_t part;
    bool wanted; /* the id is still to come from a snapshot */
    struct pt_keys used;
};

void run_id_deinit(struct run_id *run_id);
/* Call it when `timeline` has begun the segment. `by_time`: it is being cut by time. */
struct pt_error *run_id_begin(struct run_id *run_id, const struct pt_timeline *timeline,
                              const struct pt_schema *schema, bool new_run, bool by_time);
/* Call it with each snapshot, before any of it is written. */
struct pt_error *run_id_learn(struct run_id *run_id, const struct pt_schema *schema,
                              const struct pt_snapshot *snapshot);
