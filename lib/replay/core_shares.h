/*
 * On a CPU with several types of core, perf opens a task's event once for each type. The kernel
 * calls each enabled wherever the task runs, so time on the other type looks like multiplexing, and
 * perf extrapolates over it: the types' counts then add up to far more than the task did.
 *
 * This undoes that in snapshots that came from perf. For each interval it works out the share of
 * the task's time on each type, from the shares for which that type's events ran. Our own recorder
 * measures that time, and its snapshots pass unchanged.
 */
#pragma once

#include "lib/model/schema.h"
#include "lib/model/snapshot.h"

/* Zeroed, it is at the start of a segment. */
struct pt_core_shares {
    struct pt_keys types, typed_keys, plain_keys;
    PT_VEC(uint8_t) roles; /* for each event */
    bool needed;           /* some event's times include other types of core */
    bool has_total;        /* the input has sums over the types, so perftape has been here */

    PT_VEC(struct pt_place_shares) places;
    PT_VEC(struct pt_reading) last, readings; /* for each series: as given, and as corrected */
    PT_VEC(uint8_t) states;
};

void pt_core_shares_deinit(struct pt_core_shares *shares);
/* Takes in what the schema has gained. */
struct pt_error *pt_core_shares_grow(struct pt_core_shares *shares, const struct pt_schema *schema);
/* Whether the correction of other series depends on this one. */
bool pt_core_shares_uses(const struct pt_core_shares *shares, const struct pt_schema *schema,
                         uint32_t series);
/* Points the snapshot at corrected readings, which last until the next call. */
void pt_core_shares_correct(struct pt_core_shares *shares, const struct pt_schema *schema,
                            struct pt_snapshot *snapshot);
