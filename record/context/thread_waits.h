/*
 * Adds up how long one process's threads have waited for a CPU. The kernel keeps that only for each
 * thread, and forgets it when the thread ends. A thread can also come and go between two readings.
 * That shows in the process's CPU time, which then has grown by more than that of its threads.
 */
#pragma once

#include "lib/linux/process_files.h"
#include "lib/pmu/kernel.h"

typedef PT_VEC(struct waiting_thread) waiting_threads;

/* Zeroed, it has not been read. */
struct thread_waits {
    waiting_threads threads; /* by rising tid */
    uint64_t ended_ns; /* the most CPU time that the threads known to have ended can have had */
};

/* One reading of one process. Set the first group, and zero the rest. */
struct thread_reading {
    struct pt_kernel *kernel;
    struct pt_kept_files *files;
    const struct pt_process_files *process;
    uint64_t cpu_ns; /* the process's, read before `thread_count` */
    uint64_t thread_count;
    bool baseline;     /* what the threads did before is not wanted */
    bool has_times;    /* the kernel keeps them */
    pt_ints *children; /* gets the processes that they have started */

    uint64_t wait_ns; /* since the last reading */
    bool lost;        /* and perhaps more */
};

struct pt_error *thread_waits_read(struct thread_waits *waits, struct thread_reading *reading);
void thread_waits_deinit(struct thread_waits *waits, struct pt_kept_files *files);
