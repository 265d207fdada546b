/*
 * The deltas of all the queries whose windows end at the same moments. Where a source defers its
 * readings (struct pt_deferred), this only counts the intervals, and fetches the readings of the
 * last one when a window is added up, or the batch ends.
 */
#pragma once

#include "lib/model/stream.h"
#include "lib/replay/deltas.h"
#include "lib/replay/timeline.h"

/* Zeroed, it is at the start of a segment. */
struct pt_shared_deltas {
    struct pt_deltas deltas;
    bool folded;       /* they have gone into windows, and the replay has to clear them */
    bool per_interval; /* each of the deferred batch's intervals is a window by itself */

    struct pt_deferred latest;
    uint32_t deferred; /* intervals that the deltas have yet to take, which end at `latest` */
    bool counted;      /* those are added, rather than passed over */
};

void pt_shared_deltas_deinit(struct pt_shared_deltas *shared);
/* Takes the snapshot that has ended this step. */
struct pt_error *pt_shared_deltas_add(struct pt_shared_deltas *shared,
                                      const struct pt_record *record, const struct pt_step *step);
/* Brings the deltas up to the latest snapshot. */
struct pt_error *pt_shared_deltas_catch_up(struct pt_shared_deltas *shared);

/* Whether their queries take the record's subtotals, instead of the deltas. */
static inline bool pt_shared_deltas_are_bypassed(const struct pt_shared_deltas *shared,
                                                 const struct pt_record *record)
{
    return record->subtotals && (!record->deferred || shared->per_interval);
}
