/*
 * Gives the counts of whole CPUs to the processes or threads that ran there, for --per-process and
 * --per-thread with -a, -C or -G. Nothing is opened on a task, so the shortest-lived is counted in
 * full, and descriptors do not grow with their number. cpus.c opens and reads the counters as it
 * always does, and connects them to this part, which publishes series of tasks in their stead:
 *
 *     cpu_rings      decodes what the kernel writes at each context switch
 *     slices         decides whose counts those are
 *     task_list      knows the tasks, and keeps their counts
 *     task_series    makes series of them
 */
#pragma once

#include "record/targets/counter_set.h"

enum {
    PT_ATTRIBUTION_DESCRIPTORS = 2 /* for each set that is connected */
};

struct pt_attribution;

/*
 * As the functions of parts.h. The part must come after the one that reads the counters, and be
 * closed after it.
 */
struct pt_error *pt_attribution_open(struct pt_counting *counting, struct pt_part **part,
                                     struct pt_attribution **attribution);
/* The `sampler` for the target of each set. */
const struct perf_event_attr *pt_attribution_sampler(const struct pt_attribution *attribution);
/*
 * Starts a set that has just been opened, which must not move. It then runs through pauses. `scope`
 * is the index of its cgroup, or 0.
 */
struct pt_error *pt_attribution_connect(struct pt_attribution *attribution,
                                        struct pt_counter_set *set, const struct pt_target *target,
                                        uint32_t scope);
/* Takes the last counts of a set that is about to be closed, if it is connected. */
struct pt_error *pt_attribution_disconnect(struct pt_attribution *attribution,
                                           const struct pt_counter_set *set, int cpu);
/* When a CPU has come online. */
struct pt_error *pt_attribution_add_cpu(struct pt_attribution *attribution, int cpu);
/* Tasks of the scope have run uncounted in this interval. */
void pt_attribution_miss(struct pt_attribution *attribution, uint32_t scope);
