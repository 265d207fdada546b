/*
 * Some hypervisors offer a PMU whose counters open and run, but never count. A CPU cannot run
 * without cycles or instructions, so where those read 0 they are no measurement, and neither are
 * the other hardware events that read 0 beside them.
 */
#pragma once

#include "lib/model/frame.h"

/* What it means if an event reads 0. */
enum pt_zero {
    PT_ZERO_IS_TRUE,       /* it does not come from a core's PMU */
    PT_ZERO_IS_POSSIBLE,   /* as for cache misses */
    PT_ZERO_IS_PASSING,    /* as for cycles:u, while only the kernel runs */
    PT_ZERO_IS_IMPOSSIBLE, /* as for cycles */
};

/* `some_cpus`: the counts are of chosen CPUs, which may never leave the kernel, or enter it. */
enum pt_zero pt_zero_meaning(const struct pt_event *event, bool some_cpus);
/*
 * Whether the cell shows that the PMU does not count. `has_counted`: its event has had a count
 * somewhere in the run so far.
 */
bool pt_zero_is_false(const struct pt_cell *cell, enum pt_zero meaning, bool has_counted,
                      bool whole_run);
/* Takes the value from a cell that reads 0, if it comes from the PMU. */
void pt_zero_reject(struct pt_cell *cell, enum pt_zero meaning);
