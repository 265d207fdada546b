/*
 * Adds up memory samples as they stream by. They are counted by site, which is one instruction of
 * one thread at one address, so memory grows with the sites and not with the samples.
 */
#pragma once

#include "lib/model/stream.h"
#include "lib/replay/timeline.h"
#include "report/c2c/data_source.h"
#include "report/c2c/places.h"
#include "report/c2c/query.h"
#include "report/c2c/result.h"

/* One instruction of one thread at one address. It has no padding. */
struct c2c_site_key {
    uint64_t address, ip;
    uint64_t start_ns;
    pt_c2c_access overflow; /* 0, but for a kind of access that did not fit its site's list */
    struct c2c_origin origin;
    int32_t first_cpu; /* a multiple of 64 */
};

struct c2c_site {
    uint64_t cpus;        /* a bit for each CPU from `first_cpu` on */
    uint32_t first_count; /* an index plus 1 */
};

/* A site sees few kinds of access, so a list of those is far smaller than all the fields. */
struct c2c_count {
    pt_c2c_access access;
    uint64_t samples;
    struct c2c_latency latency;
    uint32_t next; /* an index plus 1, or 0 */
};

struct c2c_part_key {
    uint64_t start_ns;
    uint32_t run;
    int32_t id; /* of the thread, CPU or node */
};

struct c2c_run_time {
    uint64_t window_ns; /* 0 unless over time */
    uint64_t shift_ns;  /* what the `start_ns` of keys has added: see pt_query_shift */
    uint64_t epoch_ns;  /* 0 unless the run is shown on the wall clock */
    struct pt_range range;
    bool rotated;
};

/* Set `query` and zero the rest. */
struct c2c_tally {
    const struct c2c_query *query;
    struct pt_timeline timeline;
    bool sampled; /* a segment had samples, or could have had */
    uint64_t lost_samples;
    PT_VEC(struct c2c_run_time) run_times;
    struct c2c_places places;
    struct c2c_corrections corrections;

    struct pt_c2c_stats totals;
    struct pt_keys part_keys, site_keys;
    PT_VEC(struct pt_c2c_stats) parts;
    PT_VEC(struct c2c_site) sites;
    PT_VEC(struct c2c_count) counts;
};

void c2c_tally_deinit(struct c2c_tally *tally);
struct pt_error *c2c_tally_put(struct c2c_tally *tally, const struct pt_record *record);
/* After the last record. `result` starts zeroed; deinit it even after a failure. */
struct pt_error *c2c_tally_result(struct c2c_tally *tally, struct c2c_result *result);
