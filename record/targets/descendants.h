/*
 * Finds the processes that descend from those of -p, by the parents that /proc gives. The recorder
 * and what it has started are left out, even if they are among them.
 */
#pragma once

#include "record/targets/targets.h"

/* Appends their pids, in no particular order. */
struct pt_error *pt_descendants_list(const struct pt_kernel *kernel, const pt_ints *ancestors,
                                     pt_ints *pids);
/* Advises --children if the processes of -p have descendants that it would add. */
struct pt_error *pt_descendants_advise(const struct pt_kernel *kernel,
                                       const struct pt_targets_request *request,
                                       const struct pt_log *log);
