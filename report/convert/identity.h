/*
 * The id and part that a segment gets in a cut. Cuts of one run must share an id to be one
 * timeline, so a run that has none gets one that follows from its first interval.
 */
#pragma once

#include "lib/model/snapshot.h"
#include "lib/replay/timeline.h"

/* Zeroed, it is before the first run. */
struct identity {
    uint64_t run_id;
    uint32_t part;
    bool wanted; /* the id is still to come from a snapshot */
    struct pt_keys used;
};

void identity_deinit(struct identity *identity);
/* Call it when `timeline` has begun the segment. `by_time`: it is being cut by time. */
struct pt_error *identity_begin(struct identity *identity, const struct pt_timeline *timeline,
                                const struct pt_schema *schema, bool new_run, bool by_time);
/* Call it with each snapshot, before any of it is written. */
struct pt_error *identity_learn(struct identity *identity, const struct pt_schema *schema,
                                const struct pt_snapshot *snapshot);
