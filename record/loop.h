/*
 * The recording loop of one run. It waits in one poll for the next tick, signals, control commands,
 * and news from the kernel, and takes a snapshot at each tick. Tick n is due at the start plus n
 * periods, so delays do not add up; ticks that have been missed are counted and skipped. Where the
 * kernel can take ticks, the loop wakes only for those at which it has other work too.
 */
#pragma once

#include "record/session.h"
#include "record/timeline.h"

struct loop_totals {
    uint64_t snapshots, missed_ticks;
};

/* Whether the loop would sleep through enough ticks for it to pay that the kernel takes them. */
bool loop_has_frequent_ticks(const struct settings *settings);
/* Runs a started timeline up to its last snapshot. The command may outlast that. */
struct pt_error *loop_run(struct session *session, struct timeline *timeline, bool warmup,
                          struct loop_totals *totals);
