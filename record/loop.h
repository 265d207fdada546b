/* The recording loop: tick n aims at the start plus n periods, whatever else happens. */
#pragma once

#include "record/session.h"
#include "record/timeline.h"

struct loop_totals {
    uint64_t snapshots, missed_ticks;
};

/* Runs a started timeline up to its last snapshot. The command may outlast that. */
struct pt_error *loop_run(struct session *session, struct timeline *timeline, bool warmup,
                          struct loop_totals *totals);
