/* The threads that exist now. */
#pragma once

#include "record/targets/targets.h"

enum {
    PT_THREAD_NAME_BYTES = 16
};

struct pt_task {
    int pid, tid;
};

/* By rising tid, without repeats. */
typedef PT_VEC(struct pt_task) pt_tasks;

/* Adds a process's threads: none if it is gone. */
struct pt_error *pt_procfs_threads(const struct pt_kernel *kernel, int pid, pt_tasks *tasks);
/* Replaces `tasks` with the threads that the request means. A missing -p or -t is an error. */
struct pt_error *pt_procfs_targets(const struct pt_kernel *kernel,
                                   const struct pt_targets_request *request, pt_tasks *tasks);
/* Whether `after` has a thread that `before` lacks. */
bool pt_tasks_grew(const pt_tasks *before, const pt_tasks *after);
/* Leaves `name` alone, and returns -errno, if it cannot be read. */
int pt_procfs_name(const struct pt_kernel *kernel, int tid, char name[PT_THREAD_NAME_BYTES]);
