#include "lib/replay/query.h"

void pt_query_take_time(struct pt_query *query, const struct pt_query *from)
{
    query->from_ns = from->from_ns;
    query->until_ns = from->until_ns;
    query->when = from->when;
}

struct pt_range pt_query_range(const struct pt_query *query, const struct pt_schema *schema,
                               uint32_t run)
{
    const struct pt_when *when = &query->when;
    if (when->of_runs.len)
        return when->of_runs.at[PT_MIN(run, when->of_runs.len) - 1];
    const struct pt_range range = {query->from_ns, query->until_ns ? query->until_ns : UINT64_MAX};
    return when->dated ? pt_range_in_run(range, schema) : range;
}

void pt_query_hint_time(const struct pt_query *query, struct pt_read_options *options)
{
    options->from_ns = query->from_ns;
    options->until_ns = query->until_ns;
    options->dated = query->when.dated;
}
