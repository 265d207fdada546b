/*
 * The three ways of counting, each a struct pt_part (counting.h): on CPUs, on tasks added together,
 * and on each thread separately. Each function sets `part`, which the caller must close even if the
 * function then fails.
 */
#pragma once

#include "record/targets/attribution.h"
#include "record/targets/sampled_ticks.h"

/*
 * Counts on each CPU that is asked for, as it comes and goes: everything, or each cgroup. Beside
 * tasks or cgroups it counts the uncore events, which can follow neither. With an `attribution`,
 * that publishes the counts of all other events. With `ticks`, which may be NULL too, the counters
 * are added to that, unless some CPU is not online yet.
 */
struct pt_error *pt_cpus_open(struct pt_counting *counting, struct pt_attribution *attribution,
                              struct pt_sampled_ticks *ticks, struct pt_part **part);

/* These two count the threads that pt_attach() then gives them, and what those start. */
struct pt_error *pt_tasks_open(struct pt_counting *counting,
                               struct pt_part **part); /* all together */
struct pt_error *pt_threads_open(struct pt_counting *counting,
                                 struct pt_part **part); /* each on its own */
