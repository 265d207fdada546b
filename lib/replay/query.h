/*
 * Which rows a replay gives: their scope, how time is split, and which events and metrics. Zeroed,
 * it asks for one total of each event.
 */
#pragma once

#include "lib/base/keys.h"
#include "lib/base/vec.h"
#include "lib/include/perftape/read.h"
#include "lib/metric/metrics.h"
#include "lib/model/range.h"
#include "lib/model/stream.h"

#define PT_SCOPE_COUNT (PT_SCOPE_PROCESS_NAME + 1)

/* What a query's range and windows are measured on. Zeroed, that is the time of each run. */
struct pt_when {
    /* A host's runs are stretches of one timeline, and windows start at round times of the day. */
    bool clock;
    bool dated;                      /* the range is on the wall clock, since 1970 */
    PT_VEC(struct pt_range) of_runs; /* if set, each run's own range, within the query's */
    const char *typed;               /* a range that depends on the input, as the user gave it */
};

/* Which scopes come first, and which are added up as "(others)". Zeroed, all come as they are. */
struct pt_scope_order {
    const char *sort; /* the event or metric that ranks them; NULL for CPU time */
    uint64_t top;     /* how many are shown; 0 is all */
    /* If set, it chooses them instead, and "(others)" is there even when it is empty. */
    bool (*keeps)(void *context, const struct pt_frame *frame);
    void *context;
    /* If set, a `sort` that names no one row is only a warning there, and ranks nothing. */
    struct pt_log unknown_sort;
};

struct pt_query {
    enum pt_scope scope;
    int32_t cache_level; /* of PT_SCOPE_CACHE; 0 is the last */
    struct pt_scope_order order;
    bool intervals;
    /*
     * Optional, for a picture of the intervals: a frame may add up a batch of them that has no
     * more than this says. It is called only when a source has such a batch.
     */
    struct pt_coarseness {
        uint64_t (*most)(void *context);
        void *context;
    } coarse;
    uint64_t window_ns;
    uint64_t from_ns,
        until_ns; /* an interval's midpoint is in [from, until); `until_ns` 0 is the end */
    struct pt_when when;
    bool per_run, per_phase, no_scale;
    bool join_stretches; /* with `per_run`: the runs of one timeline are still added up */
    pt_strings events;   /* each a comma-separated list of names or globs */
    struct pt_keys
        *unmatched; /* if set, it collects those that match nothing, instead of an error */
    bool context;   /* all of it. Else `events` can name some */
    pt_strings context_names; /* globs that add more of it, if the input has any that match */
    pt_ints cpus;
    bool only_tasks; /* leaves out the places with pid 0, such as idle time */
    struct pt_metric_request metrics;
    uint32_t last_run; /* if set, later runs are left out; not for the first query of a replay */
    /* If set in the first query, it numbers the rows, so that they match another replay's. */
    struct pt_row_ids *ids;
};

/* Gives `query` the time range and the clock of another. */
void pt_query_take_time(struct pt_query *query, const struct pt_query *from);
/* The range, in the times of this run. */
struct pt_range pt_query_range(const struct pt_query *query, const struct pt_schema *schema,
                               uint32_t run);
/* Lets a source skip what is outside the range. */
void pt_query_hint_time(const struct pt_query *query, struct pt_read_options *options);

/* What is added to a run's times before they are divided into windows. */
static inline uint64_t pt_query_shift(const struct pt_query *query, const struct pt_schema *schema)
{
    return query->when.clock ? schema->epoch_ns : 0;
}

/* Rows over time always belong to one run. */
static inline bool pt_query_over_time(const struct pt_query *query)
{
    return query->intervals || query->window_ns;
}

static inline bool pt_query_ranks(const struct pt_query *query)
{
    return query->order.sort || query->order.top || query->order.keeps;
}

static inline bool pt_query_by_process(const struct pt_query *query)
{
    return query->scope == PT_SCOPE_PROCESS || query->scope == PT_SCOPE_PROCESS_NAME;
}
