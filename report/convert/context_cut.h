/*
 * The context of a cut. Running totals are passed on as they are. Where intervals are merged, a
 * level keeps its lowest, mean and highest value, so that a thinned recording still has its peaks.
 */
#pragma once

#include "lib/model/snapshot.h"
#include "lib/replay/level_sum.h"
#include "report/convert/subset.h"

/* Zeroed, it is at the start of a segment. */
struct context_cut {
    PT_VEC(struct pt_context_reading) readings; /* for the next snapshot of the output */
    PT_VEC(struct merged_context) merged;
};

void context_cut_deinit(struct context_cut *cut);
struct pt_error *context_cut_grow(struct context_cut *cut, const struct subset *subset);
/* Adds an interval to those that will be put as one. */
void context_cut_add(struct context_cut *cut, const struct subset *subset,
                     const struct pt_snapshot *snapshot, uint64_t interval_ns);
/* Sets `readings` to those of the intervals that were added. */
void context_cut_merge(struct context_cut *cut, const struct subset *subset);
/* Sets them to those of a snapshot that is left out, or ends a gap. */
void context_cut_skip(struct context_cut *cut, const struct subset *subset,
                      const struct pt_snapshot *snapshot);
