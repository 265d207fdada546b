/*
 * Finds in /proc the threads that -p, -t or -a stands for, and reads a thread's name, state and CPU
 * time. Threads start and end while this runs, so a list can be out of date at once; attach.h deals
 * with that.
 */
#pragma once

#include "lib/linux/task_state.h"
#include "record/targets/targets.h"

struct pt_task {
    int pid, tid;
};

/* By rising tid, without repeats. */
typedef PT_VEC(struct pt_task) pt_tasks;

/* Adds a process's threads: none if it is gone. */
struct pt_error *pt_procfs_threads(const struct pt_kernel *kernel, int pid, pt_tasks *tasks);
/* Adds every thread, or else the first of every process. */
struct pt_error *pt_procfs_everything(const struct pt_kernel *kernel, bool threads,
                                      pt_tasks *tasks);
/* Replaces `tasks` with the threads of the command, or of -p and -t. */
struct pt_error *pt_procfs_targets(const struct pt_kernel *kernel,
                                   const struct pt_targets_request *request, bool must_exist,
                                   pt_tasks *tasks);
/* Whether `after` has a thread that `before` lacks. */
bool pt_tasks_grew(const pt_tasks *before, const pt_tasks *after);

/* With a `tid` of 0, it is of the whole process. */
struct pt_error *pt_procfs_state(const struct pt_kernel *kernel, struct pt_task task,
                                 struct pt_task_state *state);
/* Of a thread, or with a `tid` of PT_ANY of a process. False if it is gone, or that is not kept. */
bool pt_procfs_cpu_time(struct pt_kernel *kernel, struct pt_task task, uint64_t *ns);
/* Whether there is such a thread, even as a zombie. */
bool pt_procfs_exists(const struct pt_kernel *kernel, int tid);
/* Whether the recorder is in another pid namespace than the first. */
bool pt_procfs_in_pid_namespace(const struct pt_kernel *kernel);
/* Leaves `name` alone, and returns -errno, if it cannot be read. */
int pt_procfs_name(const struct pt_kernel *kernel, int tid, char name[PT_COMM_BYTES]);
