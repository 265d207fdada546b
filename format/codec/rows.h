/*
 * Collects snapshots until there are enough to encode as one block. Row 0 repeats the last snapshot
 * of the block before, so that each block can be decoded alone. A series that appears part of the
 * way through has zeros in the earlier rows.
 */
#pragma once

#include "lib/base/vec.h"
#include "lib/model/snapshot.h"

enum {
    PT_BLOCK_MOST_SNAPSHOTS = 4096
};

struct pt_row_head {
    uint64_t time_ns;
    uint32_t flags, phase;
};

/* Zeroed, it is empty. */
struct pt_rows {
    PT_VEC(struct pt_row_head) heads;
    size_t series, stride;
    size_t held_back;                   /* so many of the last rows are left for the next block */
    PT_VEC(struct pt_reading) readings; /* row by row, `stride` apart */
    PT_VEC(uint8_t) states;
};

void pt_rows_deinit(struct pt_rows *rows);
/* The snapshots of this block, without row 0. */
size_t pt_rows_count(const struct pt_rows *rows);
/* Whether a snapshot of `series` series belongs in the next block. */
bool pt_rows_full(const struct pt_rows *rows, size_t series);
/* Whether every reading is below 2^63, and none is less than the one above it. */
bool pt_rows_rise(const struct pt_rows *rows);
/* A reading that is not loaded is stored as the one above it. */
struct pt_error *pt_rows_add(struct pt_rows *rows, const struct pt_snapshot *snapshot);
/* Starts the next block: this one's last row becomes row 0. */
void pt_rows_start_next(struct pt_rows *rows);
