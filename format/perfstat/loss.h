/*
 * Works out which counts a run lacks because some of its lines could not be read. perf prints each
 * interval's own counts, not running totals, so nothing later makes up for a lost line. A missing
 * row makes its series incomplete. A jump in time after unreadable lines means that whole intervals
 * are lost, and becomes a gap.
 */
#pragma once

#include "format/perfstat/run.h"

struct pt_stat_losses {
    uint64_t time_ns;       /* of the latest snapshot */
    uint64_t lengths_ns[2]; /* of the latest intervals, which the next one is expected to have */
    bool first;             /* no block has gone out yet */
    bool unsure_start;      /* of the block that follows a gap */
    bool lacks_end;         /* intervals may be lost after the last block */
};

/* Call it with a run's first blocks. Its first interval starts at `base_ns`. */
void pt_stat_losses_begin(struct pt_stat_losses *losses, const struct pt_stat_batch *batch,
                          uint64_t base_ns);
/* Whether whole intervals are lost before the block. If so, `time_ns` moves to the gap's end. */
struct pt_error *pt_stat_losses_find_gap(struct pt_stat_losses *losses, struct pt_stat_run *run,
                                         struct pt_stat_batch *batch,
                                         const struct pt_stat_block *block, bool *found);
/* Takes the block's snapshot, and marks the series that it may lack counts of. */
struct pt_error *pt_stat_losses_mark(struct pt_stat_losses *losses, struct pt_stat_run *run,
                                     const struct pt_stat_batch *batch,
                                     const struct pt_stat_block *block);
