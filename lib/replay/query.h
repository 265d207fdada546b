/*
 * Which rows a replay gives: their scope, how time is split, and which events and metrics. Zeroed,
 * it asks for one total of each event.
 */
#pragma once

#include "lib/base/keys.h"
#include "lib/base/vec.h"
#include "lib/include/perftape/read.h"
#include "lib/metric/metrics.h"

#define PT_SCOPE_COUNT (PT_SCOPE_CACHE + 1)

struct pt_query {
    enum pt_scope scope;
    int32_t cache_level; /* of PT_SCOPE_CACHE; 0 is the last */
    bool intervals;
    uint64_t window_ns;
    uint64_t from_ns,
        until_ns; /* an interval's midpoint is in [from, until); `until_ns` 0 is the end */
    bool per_run, per_phase, no_scale;
    pt_strings events; /* each a comma-separated list of names or globs */
    struct pt_keys
        *unmatched; /* if set, it collects those that match nothing, instead of an error */
    pt_ints cpus;
    struct pt_metric_request metrics;
    uint32_t last_run; /* if set, later runs are left out; not for the first query of a replay */
    /* If set in the first query, it numbers the rows, so that they match another replay's. */
    struct pt_row_ids *ids;
};

/* Rows over time always belong to one run. */
static inline bool pt_query_over_time(const struct pt_query *query)
{
    return query->intervals || query->window_ns;
}
