/*
 * Turns the rows of one run into a schema and snapshots. perf's output has no list of its counters,
 * so the schema grows as new events and places appear. Each interval's printed values are added to
 * running totals, which is what a snapshot holds.
 */
#pragma once

#include "format/perfstat/batch.h"

/* A counter of the batch: one event in one place, which a block may list more than once. */
struct pt_stat_counter {
    uint32_t first; /* in `listings`, plus 1; or 0 */
    uint32_t last;  /* the listing of its latest row */
    uint64_t block; /* where that row was */
    bool in_ns;     /* a clock that was printed without "msec" */
};

struct pt_stat_listing {
    uint32_t event, place, repeat;
    uint32_t series; /* PT_NONE while it is not supported */
    uint32_t next;   /* the counter's next listing, plus 1; or 0 */
};

/* Zeroed, it is empty. */
struct pt_stat_run {
    struct pt_schema schema;
    PT_VEC(struct pt_stat_counter) counters;
    PT_VEC(struct pt_stat_listing) listings;
    struct pt_keys events, places;
    PT_VEC(uint64_t) largest; /* for each event, the whole part of a value */
    size_t fixed_events;      /* events whose decimals are fixed */
    PT_VEC(struct pt_reading) readings;
    PT_VEC(uint8_t) states;
    PT_VEC(uint8_t) absent;  /* the state of a series without a row */
    bool has_lasting;        /* that is not 0 for some series */
    PT_VEC(uint32_t) stated; /* the series that may have a state in the latest snapshot */
    struct pt_buf scratch;
    uint64_t blocks;
    bool multiplexed, warned_of_rounding, warned_of_shares;
};

void pt_stat_run_deinit(struct pt_stat_run *run);
/* Adds what is new in the block to the schema, and gives each row its series. */
struct pt_error *pt_stat_run_extend_schema(struct pt_stat_run *run, struct pt_stat_batch *batch,
                                           const struct pt_stat_block *block);
/* For totals that lost rows: gives every event a series in every place, so that losses show. */
struct pt_error *pt_stat_run_fill(struct pt_stat_run *run);
/* Call it after extending the schema, and before the schema or a snapshot goes out. */
struct pt_error *pt_stat_run_finish_schema(struct pt_stat_run *run);
void pt_stat_run_snapshot(struct pt_stat_run *run, struct pt_stat_batch *batch,
                          const struct pt_stat_block *block, struct pt_snapshot *snapshot);
/* Marks every series of the latest snapshot as incomplete. */
void pt_stat_run_mark_all(struct pt_stat_run *run);
