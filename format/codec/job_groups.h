/*
 * Numbers the groups of a block's subtotals for each job by itself. A job, which has only some of
 * the series, then keeps subtotals only for the groups that those are in.
 */
#pragma once

#include "format/codec/columns.h"

/* Zeroed, it is empty. */
struct pt_job_groups {
    PT_VEC(uint32_t) of_series; /* the number that its job has for its group, or PT_NONE */
    PT_VEC(uint32_t) groups;    /* what those numbers stand for, job after job */
    PT_VEC(size_t) starts;      /* of each job in `groups`, and the end of the last */
    PT_VEC(size_t) latest;      /* for each group: where it last is in `groups`, plus 1 */
};

void pt_job_groups_deinit(struct pt_job_groups *groups);
struct pt_error *pt_job_groups_make(struct pt_job_groups *groups, const struct pt_columns *columns,
                                    const struct pt_grouping *grouping);

static inline struct pt_grouping pt_job_grouping(const struct pt_job_groups *groups, size_t job)
{
    return (struct pt_grouping){groups->of_series.at,
                                groups->starts.at[job + 1] - groups->starts.at[job]};
}
