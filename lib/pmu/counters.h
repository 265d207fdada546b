/*
 * Opens a list of events on one target (a CPU, a thread or a cgroup), and reads them. The list is
 * probed once beforehand, which finds out what the kernel supports and divides the events into
 * groups. Each group then takes one system call to read. Readings are running totals with their
 * enabled and running times, and are not scaled here.
 */
#pragma once

#include "lib/pmu/events.h"

struct pt_target {
    int cpu;       /* or PT_ANY */
    int tid;       /* or PT_ANY; 0 is the caller */
    int cgroup_fd; /* or PT_ANY */
    bool inherit, enable_on_exec;
    /*
     * Uncore events apply only to a whole CPU of their mask. To count them beside a task, a cgroup
     * or other CPUs, open a target with this set on each of pt_event_list_uncore_cpus().
     */
    bool uncore_only;
    /*
     * For a task on a hybrid CPU, with one group on each type of core: the groups are expected
     * never to wait for a counter, so no events are opened to measure that time.
     */
    bool uncontended;
    /*
     * If set, it can change each attr just before opening, and the caller reads the descriptors
     * itself.
     */
    void (*adjust)(struct perf_event_attr *attr);
    /*
     * If set, this sampling event is the last member of every group, so that its samples can hold
     * the group's values. Uncore events do not apply to such a target.
     */
    const struct perf_event_attr *sampler;
    bool monotonic_clock; /* a group has one clock, which matters only to a member that samples */
    /*
     * Groups of software events get a cpu-clock as their leader. On newer kernels, one that is
     * added to a running group starts only if the leader is of its own kind, or a hardware event.
     */
    bool clock_leads;
};

/*
 * Tries the list once, before anything is opened for good: marks what is not supported and drops
 * its instances, falls back to user-only counting (and renames those events), and forms the groups.
 * It may add an event that others need. `target` is a typical one; any task stands for the caller.
 */
struct pt_error *pt_event_list_probe(struct pt_event_list *list, const struct pt_target *target,
                                     const struct pt_log *log);
/* After the probe: whether hardware events were asked for, on a machine that has no core PMU. */
bool pt_event_list_lacks_pmu(const struct pt_event_list *list);
/* Adds the CPUs on which uncore events count to `cpus`, which ends up sorted. */
struct pt_error *pt_event_list_uncore_cpus(const struct pt_event_list *list, pt_ints *cpus);
bool pt_instance_applies(const struct pt_instance *instance, const struct pt_target *target);

/* Explains a failed open (a positive errno, which the error keeps), with the smallest fix. */
struct pt_error *pt_open_error(struct pt_kernel *kernel, int number, const char *event,
                               const struct perf_event_attr *attr, const struct pt_target *target);

struct pt_counters;

/* How many descriptors pt_counters_open() takes for the target. */
size_t pt_counters_descriptors(const struct pt_event_list *list, const struct pt_target *target);
/*
 * Opens, disabled, the instances that apply to the target. `list` is probed, and borrowed.
 * pt_error_errno() is ESRCH for a task that is gone, and ENODEV for a CPU that is offline.
 */
struct pt_error *pt_counters_open(const struct pt_event_list *list, const struct pt_target *target,
                                  struct pt_counters **counters);
/* Accepts NULL. */
void pt_counters_close(struct pt_counters *counters);
/* Each counter is one series. They come in the order of the instances that apply. */
size_t pt_counters_count(const struct pt_counters *counters);
/* Its index in the list's `events`. */
uint32_t pt_counters_event(const struct pt_counters *counters, size_t index);
/* The same for `instances`. */
uint32_t pt_counters_instance(const struct pt_counters *counters, size_t index);
int pt_counters_fd(const struct pt_counters *counters, size_t index);

struct pt_counter_group {
    size_t first, count;              /* of the counters */
    bool always_runs;                 /* it is never multiplexed */
    size_t leading;                   /* values that come before the counters' in a sample */
    int leader, sampler;              /* descriptors; of its newest sampler, if it has any */
    uint64_t sampled, oldest_sampled; /* the samplers' own counts, at the last read */
};

size_t pt_counters_groups(const struct pt_counters *counters);
struct pt_counter_group pt_counters_group(const struct pt_counters *counters, size_t index);
/* Gives a group, which can have two, one more sampler. Returns its descriptor, or -errno. */
int pt_counters_add_sampler(struct pt_counters *counters, size_t index, struct perf_event_attr attr,
                            const struct pt_target *target);
/* Closes all but so many of a group's newest samplers. */
void pt_counters_keep_samplers(struct pt_counters *counters, size_t index, size_t count);

struct pt_error *pt_counters_enable(struct pt_counters *counters, bool on);
/*
 * Allocates nothing. A state is PT_LOADED, or PT_INCOMPLETE where the read failed, as a group's
 * does once its CPU has been offline. While tasks are born or die too fast for a group to be read,
 * it repeats its last readings as PT_SHIFTED and PT_BEHIND.
 *
 * `enabled` leaves out a task's time where the counter cannot count: on another type of core, or
 * on another CPU than the target's. If an `uncontended` target's groups have waited after all, it
 * is not known which did. They are then both PT_LOADED and PT_INCOMPLETE, and `enabled` lacks that
 * time.
 */
void pt_counters_read(struct pt_counters *counters, struct pt_reading *readings, uint8_t *states);
/* Whether a read has found that an `uncontended` target's groups have waited. */
bool pt_counters_were_contended(const struct pt_counters *counters);
