/*
 * Prepares a payload for decoding. It reads and checks every column's plan, finds its streams, and
 * works out which columns are needed, either by the reader or to predict another. Only those get
 * memory. It then divides the columns into jobs that different threads can decode.
 */
#pragma once

#include "format/codec/assemble.h"
#include "format/codec/rows.h"
#include "lib/model/stream.h"

enum {
    PT_THREADED_READINGS = 1 << 15 /* fewer are not worth handing to another thread */
};

/* Zeroed, it is empty. */
struct pt_columns {
    size_t series, chunk_rows; /* each column has room for `chunk_rows` rows at a time */
    struct pt_bundles bundles;
    PT_VEC(struct pt_column) list;
    /* The first column of each job, and the end of the last. No column refers to another job's. */
    PT_VEC(size_t) jobs;
    PT_VEC(uint64_t) memory;
    PT_VEC(uint64_t) zeros; /* shared by the columns that never change */
    size_t used;            /* of `memory` */
    struct pt_cursor rest;  /* what follows the last column's streams */
};

void pt_columns_deinit(struct pt_columns *columns);
struct pt_error *pt_columns_read(struct pt_columns *columns, uint32_t rows,
                                 struct pt_cursor payload, const struct pt_schema *schema,
                                 const struct pt_read_options *options);

#define pt_columns_malformed() pt_fail(PT_ERROR_DATA, "a block of snapshots is malformed")

/* What a row of the head columns says. */
static inline struct pt_row_head pt_columns_head(const uint64_t row[PT_HEAD_COLUMNS])
{
    return (struct pt_row_head){row[PT_COLUMN_TIME], row[PT_COLUMN_FLAGS] & PT_SNAPSHOT_MASK,
                                (uint32_t)row[PT_COLUMN_PHASE]};
}

static inline struct pt_lanes_view pt_columns_bundle(const struct pt_columns *columns, size_t first)
{
    return (struct pt_lanes_view){&columns->list.at[first],
                                  columns->bundles.series.at +
                                      pt_column_bundle(&columns->bundles, first)->first};
}
