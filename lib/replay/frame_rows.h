/*
 * The rows that a query's frames show. A frame has a cell for every event of every run, because
 * metrics need them by index. Views want only the events of the current run that were asked for,
 * and then the metrics, each with its identity. That list changes only when a schema does.
 */
#pragma once

#include "lib/model/row_id.h"
#include "lib/replay/catalog.h"

/* Zeroed, it has none. */
struct pt_frame_rows {
    PT_VEC(struct pt_frame_row) list;
    PT_VEC(struct pt_event) events; /* those that `list` starts with, as they were numbered */
    PT_VEC(uint32_t) of_event;      /* for each used event: its place in `list`, or PT_NONE */
};

void pt_frame_rows_deinit(struct pt_frame_rows *rows);
/* Lists the rows of a frame that has its cells and `ids`. A mean has those of `all_runs`. */
struct pt_error *pt_frame_rows_list(struct pt_frame_rows *rows, const struct pt_frame *frame,
                                    const struct pt_catalog *catalog, bool all_runs);
