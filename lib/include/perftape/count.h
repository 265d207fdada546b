/*
 * Counting one event, or a group of them, on a set of CPUs and threads.
 *
 * A counter has a cell for each pair of a CPU and a thread that it was opened with. CPUs and
 * threads are named by their numbers, never by positions. One thread at a time may use a counter.
 */
#ifndef PERFTAPE_COUNT_H
#define PERFTAPE_COUNT_H

#include "base.h"

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

struct pt_counter;

/* Every CPU, or every thread. */
#define PT_ALL (-1)

enum pt_counter_flag {
    PT_COUNTER_INHERIT = 1 << 0, /* a thread's cells include the tasks that it starts later */
};

/*
 * Opens one event, disabled, as `perftape record -e` names it. Without CPUs (a count of 0) it
 * follows the threads everywhere, and its cells' CPU is PT_ALL. Without threads it counts all that
 * runs on the CPUs, and their thread is PT_ALL. Thread 0 is the caller.
 *
 * An event that the machine lacks, or that counts on none of these CPUs, is PT_ERROR_UNSUPPORTED.
 * A refusal is PT_ERROR_SYSTEM with EACCES or EPERM: where only user space may be counted, add
 * ":u" to the name. Two threads must not open vendors' events at once, as libpfm4 has global state.
 */
PT_API struct pt_error *pt_counter_open(const char *event, const int *cpus, size_t cpu_count,
                                        const int *threads, size_t thread_count, unsigned flags,
                                        struct pt_counter **counter);
/*
 * The same for a group, as `-e '{A,B}'`: its events count together, so their ratios are exact. One
 * that does not fit the PMU is refused. pt_counter_read and pt_counter_delta give its first event.
 */
PT_API struct pt_error *pt_counter_open_group(const char *const *events, size_t event_count,
                                              const int *cpus, size_t cpu_count, const int *threads,
                                              size_t thread_count, unsigned flags,
                                              struct pt_counter **counter);
/* Closes every cell and frees the counter. Accepts NULL. */
PT_API void pt_counter_destroy(struct pt_counter *counter);

/*
 * Each acts on the open cells of one CPU, or of PT_ALL; it is PT_ERROR_USAGE if there are none.
 * Counts are kept while a cell is disabled, and are gone once it is closed.
 *
 * The kernel's switch can miss a task that is being born, which then keeps the old state. So with
 * PT_COUNTER_INHERIT, enable before any task is started, and subtract readings instead of pausing.
 */
PT_API struct pt_error *pt_counter_enable(struct pt_counter *counter, int cpu);
PT_API struct pt_error *pt_counter_disable(struct pt_counter *counter, int cpu);
PT_API struct pt_error *pt_counter_close(struct pt_counter *counter, int cpu);

/*
 * One open cell's totals since it was opened, unscaled. Where the event has several PMUs (types of
 * core, or uncore instances) they are added up. A thread's time on a CPU where the cell cannot
 * count is not part of `enabled`. It is PT_ERROR_SYSTEM if the kernel has no reading.
 */
PT_API struct pt_error *pt_counter_read(struct pt_counter *counter, int cpu, int thread,
                                        struct pt_reading *reading);
/*
 * What one open cell has counted since the last call for it, or since it was opened, with each PMU
 * corrected for multiplexing; for a level, its value. No unit is applied: the clocks are in ns.
 * `count` means nothing if `status` is PT_NOT_COUNTED, and is a lower bound if it is PT_PARTIAL.
 */
PT_API struct pt_error *pt_counter_delta(struct pt_counter *counter, int cpu, int thread,
                                         uint64_t *count, enum pt_status *status);
/* The same from one read of a group. The arrays have an item for each event, in their order. */
PT_API struct pt_error *pt_counter_read_group(struct pt_counter *counter, int cpu, int thread,
                                              struct pt_reading *readings);
PT_API struct pt_error *pt_counter_delta_group(struct pt_counter *counter, int cpu, int thread,
                                               uint64_t *counts, enum pt_status *statuses);

#ifdef __cplusplus
}
#endif

#endif
