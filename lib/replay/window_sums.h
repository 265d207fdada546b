/*
 * Adds up the series of one window or phase, with a sum for each slot of the layout (layout.h). The
 * counts come in stretches of consecutive intervals, since a phase can recur and a window can span
 * segments. Each stretch is scaled by itself. At the end, the sums become the cells of a frame for
 * each scope.
 */
#pragma once

#include "lib/base/vec.h"
#include "lib/model/sum.h"
#include "lib/replay/deltas.h"
#include "lib/replay/layout.h"
#include "lib/replay/level_sum.h"

/* Zeroed, it is empty. */
struct pt_window_sums {
    const char *phase;
    bool joins;        /* the stretch to be added starts where the last one ended */
    bool open;         /* it has had an interval */
    uint32_t incident; /* the kind that explains what it lacks, or 0 */
    uint64_t start_ns, end_ns, duration_ns, intervals;
    uint64_t stretch_ns;         /* where its latest stretch started */
    PT_VEC(struct pt_sum) slots; /* for each slot */
    PT_VEC(struct pt_subtotal) subtotals;
    PT_VEC(struct pt_level_sum) levels; /* for each slot, if there are levels or a context */
};

/* Scales each series' delta and adds it to its slot. */
struct pt_error *pt_window_sums_add(struct pt_window_sums *window, const struct pt_deltas *deltas,
                                    const struct pt_layout *layout, const struct pt_schema *schema,
                                    bool no_scale);
/* The same, where the source has done that: it has a subtotal for each slot. */
struct pt_error *pt_window_sums_add_subtotals(struct pt_window_sums *window,
                                              const struct pt_subtotal *subtotals, size_t count);
/* Takes the counters that are levels, at the end of an interval of that length. */
struct pt_error *pt_window_sums_add_levels(struct pt_window_sums *window,
                                           const struct pt_layout *layout,
                                           const struct pt_snapshot *snapshot, uint64_t counted_ns);
/* Whatever it has added up so far, in any segment, may have gone on counting in a gap. */
void pt_window_sums_add_gap(struct pt_window_sums *window);
/* Tells the catalog which events have counted and when levels were read, before cells are made. */
void pt_window_sums_note_counts(const struct pt_window_sums *window, const struct pt_layout *layout,
                                struct pt_catalog *catalog);
/* Fills in the cells of one scope. False if nothing of it existed in the window's time. */
bool pt_window_sums_cells(const struct pt_window_sums *window, const struct pt_layout *layout,
                          const struct pt_layout_scope *scope, const struct pt_catalog *catalog,
                          const struct pt_frame *frame, struct pt_cell *cells);
