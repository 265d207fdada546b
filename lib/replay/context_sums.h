/*
 * Adds up the context (lib/model/context.h) of one query's windows.
 *
 * The context may be read at only some snapshots. The change between two readings goes to a window
 * only if all the time between them is in that window, and is never divided or estimated. A window
 * that its changes do not cover is partial, or not counted if there are none.
 */
#pragma once

#include "lib/replay/timeline.h"
#include "lib/replay/window_sums.h"

/* Zeroed, it is at the start of a segment. */
struct pt_context_sums {
    PT_VEC(struct pt_last_context) last; /* for each series */
    uint64_t snapshots;                  /* so far in the segment */
    uint64_t stretch_start; /* the snapshot from which the window has had every interval */
    const struct pt_window_sums *window; /* that had the latest interval, or NULL */
};

void pt_context_sums_deinit(struct pt_context_sums *sums);
/*
 * Takes every snapshot. `window` gets the interval that ends there, or is NULL if none does. Call
 * it before the window is marked as open.
 */
struct pt_error *pt_context_sums_add(struct pt_context_sums *sums, const struct pt_layout *layout,
                                     const struct pt_snapshot *snapshot, const struct pt_step *step,
                                     struct pt_window_sums *window);
struct pt_cell pt_context_cell(const struct pt_sum *sum, const struct pt_event *event);
