/*
 * Divides the counts of one CPU, or of one cgroup on it, among the tasks that run there. A "slice"
 * is the time from one context switch to the next. Each group of counters is sampled at every
 * switch, and what it has counted since its last sample goes to the task that leaves. At a snapshot
 * the group is read instead, and the difference goes to the task that is running.
 *
 * The last member of each group counts the switches, so a gap in that count shows that samples are
 * missing. The difference then goes to the remainder. If the ring was full, it may be any task's.
 * If not, the kernel keeps some task out of samples, which affects only that and the task after it.
 *
 * A multiplexed group is not sampled while it waits for a counter, so its next difference can be of
 * several tasks. That difference is left out, and each of those tasks is told that the group did
 * not run in its slice. Its counts are then scaled up from its other slices.
 */
#pragma once

#include "record/targets/cpu_rings.h"
#include "record/targets/task_series.h"

struct pt_slice_member {
    uint32_t instance;
    bool counts_switches;
    uint64_t value; /* as far as it has been given to tasks */
};

struct pt_slice_group {
    size_t first, count; /* in `members` */
    bool always_runs;
    uint64_t switches, running_ns, waited_ns; /* as far as they have been given to tasks */
    uint64_t since_ns;                        /* when the running task's part began */
    bool sampled;                             /* as this slice ends */
    bool mixed;                               /* a slice has ended since, without a sample */
    bool displaced; /* its difference includes a task that was moved out of the cgroup */
    bool lossy;     /* the ring has been full since */
};

/* Set the first two members, and zero the rest. */
struct pt_slices {
    struct pt_task_series *series;
    uint32_t scope;
    PT_VEC(struct pt_slice_member) members;
    PT_VEC(struct pt_slice_group) groups;
    /*
     * Only a group that counts all the time is sampled at the end of every slice. Otherwise it
     * takes PT_CPU_ENTER and PT_CPU_LEAVE, which nearly double the cost of a switch.
     */
    bool needs_switches;
    bool knows_running;
    struct pt_task running;
    struct pt_task last_exited; /* the last that left this CPU after its exit */
    bool unnamed;       /* the running task's counts went to the remainder before it was known */
    bool asks_who_runs; /* a read could not be given to a task; the caller clears this */
};

struct pt_error *pt_slices_init(struct pt_slices *slices, const struct pt_counters *counters);
void pt_slices_deinit(struct pt_slices *slices);

/* Every record but a loss says who was running. `group` matters only for a reading. */
struct pt_error *pt_slices_take(struct pt_slices *slices, const struct pt_cpu_record *record,
                                size_t group);
/*
 * Takes a read of one group, after all records up to `time_ns`, which is just after that read.
 * `readings` are its members'.
 */
struct pt_error *pt_slices_take_read(struct pt_slices *slices, size_t group,
                                     const struct pt_reading *readings, uint64_t switches,
                                     uint64_t time_ns);
