/*
 * Turns the records of perf stat record into snapshots. At each interval, perf writes one record
 * for each counter's running total, and then one that ends the "round". Each counter becomes a
 * series, and each round a snapshot.
 */
#pragma once

#include "format/perfdata/description.h"
#include "lib/model/snapshot.h"

struct pt_perf_thread {
    int32_t tid;
    char name[PT_COMM_BYTES + 1];
};

struct pt_perf_counter {
    uint64_t enabled_before; /* at the last round */
    bool fresh;              /* it was read in this round */
};

struct pt_perf_place {
    bool running;      /* in this round, time passed for one of its counters */
    uint32_t incident; /* the index of its last time offline, plus 1 */
};

/* Zeroed but for `description`, which is borrowed, it is empty. */
struct pt_perf_counts {
    struct pt_perf_description *description;
    PT_VEC(struct pt_perf_thread) threads;
    pt_ints cpus;
    PT_VEC(uint32_t) events; /* for each attr: its event in the schema */
    struct pt_keys names, place_keys, series_keys;
    PT_VEC(uint32_t) first_attrs; /* for each of `names` */
    PT_VEC(struct pt_perf_place) places;
    PT_VEC(struct pt_perf_counter) counters;
    PT_VEC(struct pt_reading) readings;
    PT_VEC(uint8_t) states;
    size_t fresh;
    uint64_t time_ns, rounds;
    bool skipped;       /* the caller sets it: a record of this round could not be read */
    bool unsure_series; /* that was so in the first round, which names the series */
};

void pt_perf_counts_deinit(struct pt_perf_counts *counts);
/* Takes any record. If it ends a round, `snapshot` gets readings. A malformed body fails. */
struct pt_error *pt_perf_counts_read(struct pt_perf_counts *counts, struct pt_perf_record *record,
                                     struct pt_snapshot *snapshot);
/* The gap that ends a run whose last rounds are lost. */
struct pt_error *pt_perf_counts_break(struct pt_perf_counts *counts, struct pt_snapshot *snapshot);
/* Completes the schema, even if nothing was counted. */
struct pt_error *pt_perf_counts_finish(struct pt_perf_counts *counts);
