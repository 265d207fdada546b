/*
 * Reads what /proc/PID says of a process: its family, memory and disk traffic, and each thread's
 * time on and waiting for a CPU. The files stay open while there is room (kept_file.h).
 *
 * The calls give 0 or -errno, and -ESRCH if the task is gone.
 */
#pragma once

#include "lib/base/vec.h"
#include "lib/linux/kept_file.h"
#include "lib/linux/task_state.h"

/* Set the first two, and zero the rest. */
struct pt_process_files {
    const char *procfs;
    int pid;
    struct pt_kept_file stat, status, io;
};

struct pt_process_memory {
    uint64_t resident_bytes, peak_bytes; /* the peak is since its last exec */
};

/* With its ended threads, and the children that it has waited for. */
struct pt_process_io {
    uint64_t read_bytes, written_bytes;
};

int pt_process_stat(struct pt_kept_files *files, struct pt_process_files *process,
                    struct pt_task_state *stat);
uint64_t pt_process_children_cpu_ns(const struct pt_task_state *stat);
/* -ENODATA if it has no memory of its own: it is ending, or is a thread of the kernel. */
int pt_process_memory(struct pt_kept_files *files, struct pt_process_files *process,
                      struct pt_process_memory *memory);
/* -EACCES for another user's process. Without privileges, also for one that has ended. */
int pt_process_io(struct pt_kept_files *files, struct pt_process_files *process,
                  struct pt_process_io *io);
void pt_process_close(struct pt_kept_files *files, struct pt_process_files *process);

/* Set `tid`, and zero the rest. */
struct pt_thread_files {
    int tid;
    struct pt_kept_file schedstat, children;
};

/* A wait is added only when it is over. */
struct pt_thread_times {
    uint64_t run_ns, wait_ns;
};

int pt_thread_times(struct pt_kept_files *files, const struct pt_process_files *process,
                    struct pt_thread_files *thread, struct pt_thread_times *times);
/* Appends the processes that the thread has started, and not yet waited for. */
int pt_thread_children(struct pt_kept_files *files, const struct pt_process_files *process,
                       struct pt_thread_files *thread, pt_ints *pids);
void pt_thread_close(struct pt_kept_files *files, struct pt_thread_files *thread);
