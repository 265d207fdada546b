/*
 * The totals of several runs as one. The runs of each host are averaged, and the hosts are added
 * up. Runs that are on the wall clock are stretches of their host's timeline, and are added up
 * too. A row is the same in two runs if its scope (lib/model/row_id.h), phase and event are.
 */
#pragma once

#include "lib/model/frame.h"
#include "lib/replay/ranking.h"

struct pt_runs;

/* Whether a mean does without this run, because it did only a part of the others' work. */
bool pt_runs_leave_out(const struct pt_schema *last_segment, uint32_t run, bool on_clock);

struct pt_error *pt_runs_create(struct pt_runs **runs);
void pt_runs_destroy(struct pt_runs *runs);
/*
 * Takes one run's total of one scope and phase, with its metrics. If the query ranks, an empty
 * frame of "(others)" must come before the scopes of each run and phase.
 */
struct pt_error *pt_runs_add(struct pt_runs *runs, const struct pt_frame *frame,
                             const struct pt_log *log);
/* Once, sends a frame for each scope and phase. A single run comes out as it went in. */
struct pt_error *pt_runs_send(struct pt_runs *runs, const struct pt_schema *schema,
                              struct pt_ranking *ranking);
