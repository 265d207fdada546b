/* The time range of a run that `convert --time` kept, as its fact PT_FACT_CUT has it. */
#pragma once

#include "lib/model/schema.h"

/* From `from_ns` up to `until_ns`, which is UINT64_MAX for the run's end. */
struct pt_range {
    uint64_t from_ns, until_ns;
};

/* False, with the whole run as the range, if the segment was not cut. */
bool pt_range_get(const struct pt_schema *schema, struct pt_range *range);
/* Narrows the segment's range to what is in `range` too. */
struct pt_error *pt_range_narrow(struct pt_schema *schema, struct pt_range range);
