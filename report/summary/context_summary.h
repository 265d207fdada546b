/*
 * The few lines of the context that matter to most readers: how busy the machine was, whether the
 * tasks were running, waiting for a CPU, throttled or asleep, and how much memory they had. Figures
 * are shares of the elapsed time, so that runs of different lengths can be compared.
 */
#pragma once

#include "lib/base/buf.h"
#include "lib/base/parse.h"
#include "report/summary/conditions.h"

enum context_topic {
    CONTEXT_OF_MACHINE,
    CONTEXT_OF_TASKS,
    CONTEXT_OF_CGROUP,
    CONTEXT_OF_MEMORY,
    CONTEXT_TOPICS
};

/* Zeroed, it is empty. */
struct context_summary {
    struct pt_buf lines[CONTEXT_TOPICS]; /* one that has nothing to say is empty */
    struct condition conditions[CONDITIONS];

    struct pt_query query;
    struct pt_sink *replay; /* until the first run begins */
    struct pt_keys unmatched;
    size_t hosts;
};

/* Has the replay of `query` fill it in, if that asks for one total over the time and the runs. */
struct pt_error *context_summary_attach(struct context_summary *summary,
                                        const struct pt_query *query, struct pt_sink *replay);
void context_summary_deinit(struct context_summary *summary);
/*
 * A query for the machine's figures over time, beside counts in windows of `window_ns`, or in
 * intervals if that is 0. The caller frees its `events`.
 */
struct pt_error *context_query_over_time(const struct pt_schema *schema, uint64_t window_ns,
                                         struct pt_keys *unmatched, struct pt_query *query);
const char *context_topic_name(enum context_topic topic);
