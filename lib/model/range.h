/*
 * `convert --time` keeps a part of a run, and notes the range that it kept in the fact PT_FACT_CUT.
 * This reads and writes that note, so that a replay can tell whether two cuts of one run overlap.
 */
#pragma once

#include "lib/model/schema.h"

/* From `from_ns` up to `until_ns`, which is UINT64_MAX for the run's end. */
struct pt_range {
    uint64_t from_ns, until_ns;
};

static inline bool pt_range_has(struct pt_range range, uint64_t time_ns)
{
    return time_ns >= range.from_ns && time_ns < range.until_ns;
}

/* A range of the wall clock, in the times of the schema's run. It is empty if it ends before it. */
struct pt_range pt_range_in_run(struct pt_range dated, const struct pt_schema *schema);
/* False, with the whole run as the range, if the segment was not cut. */
bool pt_range_get(const struct pt_schema *schema, struct pt_range *range);
/* Narrows the segment's range to what is in `range` too. */
struct pt_error *pt_range_narrow(struct pt_schema *schema, struct pt_range range);
