/*
 * What explain asks of a replay. Both passes ask the same, as far as they can, so that the second
 * finds the rows of the first.
 */
#pragma once

#include "lib/replay/replay.h"

enum explain_query {
    QUERY_COUNTS,
    QUERY_BUSY, /* the CPU time of all tasks, where the total has idle time too */
    QUERY_CONTEXT,
    QUERY_TASKS,   /* each task or cgroup */
    QUERY_FIGURES, /* the context of each process, which a scope of threads lacks */
    QUERIES
};

struct explain_queries {
    struct pt_query list[QUERIES];
    bool applies[QUERIES];
    const char *task_option; /* that shows the tasks in a report, or NULL */
    struct pt_keys unmatched;
};

/* Sets up the query of the counts. */
void explain_queries_init(struct explain_queries *queries, const struct pt_query *asked);
void explain_queries_deinit(struct explain_queries *queries);
/* Sets up the others, for an input that starts with this schema. */
struct pt_error *explain_queries_plan(struct explain_queries *queries,
                                      const struct pt_schema *schema);
/* Adds one to a replay, if it applies. */
struct pt_error *explain_queries_add(const struct explain_queries *queries,
                                     enum explain_query query, struct pt_sink *replay,
                                     struct pt_frame_sink out);

/* A frame of QUERY_BUSY, under the scope that findings call it by. */
struct pt_frame explain_busy_frame(const struct pt_frame *frame);
/* The option of `report` that chooses a scope, or NULL. */
const char *explain_scope_option(enum pt_scope scope);
