/* The ways of counting. Each sets `part`, to be closed by the caller, even if it then fails. */
#pragma once

#include "record/targets/board.h"
#include "record/targets/procfs.h"

/*
 * Counts on each CPU that is asked for, as it comes and goes: everything, or each cgroup. Beside
 * tasks or cgroups it counts the uncore events, which can follow neither.
 */
struct pt_error *pt_cpus_open(struct pt_board *board, struct pt_part **part);
/* Counts these threads, each together with what it starts. */
struct pt_error *pt_tasks_open(struct pt_board *board, const pt_tasks *tasks,
                               struct pt_part **part);
/* Counts these threads and what they start, each on its own. */
struct pt_error *pt_threads_open(struct pt_board *board, const pt_tasks *tasks,
                                 struct pt_part **part);
