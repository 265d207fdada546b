#include "record/targets/procfs.h"

#include "lib/linux/proc_tasks.h"
#include "lib/linux/process_files.h"
#include "lib/linux/small_file.h"
#include "record/targets/descendants.h"
#include "record/targets/request.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int by_tid(const void *left, const void *right)
{
    return ((const struct pt_task *)left)->tid - ((const struct pt_task *)right)->tid;
}

static void sort_unique(pt_tasks *tasks)
{
    if (!tasks->len)
        return;
    qsort(tasks->at, tasks->len, sizeof *tasks->at, by_tid);
    size_t kept = 1;
    PT_EACH (task, tasks)
        if (task->tid != tasks->at[kept - 1].tid)
            tasks->at[kept++] = *task;
    tasks->len = kept;
}

static struct pt_error *add_threads(const struct pt_kernel *kernel, int pid, pt_tasks *tasks)
{
    pt_ints tids = {0};
    struct pt_error *error = pt_proc_threads(kernel->procfs, pid, &tids);
    for (size_t i = 0; !error && i < tids.len; i++)
        error = pt_vec_push(tasks, (struct pt_task){pid, tids.at[i]});
    pt_vec_deinit(&tids);
    return error;
}

struct pt_error *pt_procfs_threads(const struct pt_kernel *kernel, int pid, pt_tasks *tasks)
{
    PT_TRY(add_threads(kernel, pid, tasks));
    sort_unique(tasks);
    return NULL;
}

struct pt_error *pt_procfs_everything(const struct pt_kernel *kernel, bool threads, pt_tasks *tasks)
{
    pt_ints pids = {0};
    struct pt_error *error = pt_proc_processes(kernel->procfs, &pids);
    for (size_t i = 0; !error && i < pids.len; i++)
        error = threads ? add_threads(kernel, pids.at[i], tasks)
                        : pt_vec_push(tasks, (struct pt_task){pids.at[i], pids.at[i]});
    pt_vec_deinit(&pids);
    sort_unique(tasks);
    return error;
}

static struct pt_error *add_named(const struct pt_kernel *kernel, const pt_ints *ids,
                                  bool processes, bool must_exist, pt_tasks *tasks)
{
    PT_EACH (id, ids) {
        int pid;
        PT_TRY(pt_proc_process_of(kernel->procfs, *id, &pid));
        if (!pid && !must_exist)
            continue;
        if (!pid)
            return pt_fail(PT_ERROR_USAGE, "there is no %s %d", processes ? "process" : "thread",
                           *id);
        PT_TRY(processes ? add_threads(kernel, pid, tasks)
                         : pt_vec_push(tasks, (struct pt_task){pid, *id}));
    }
    return NULL;
}

static struct pt_error *add_descendants(const struct pt_kernel *kernel, const pt_ints *ancestors,
                                        pt_tasks *tasks)
{
    pt_ints pids = {0};
    struct pt_error *error = pt_descendants_list(kernel, ancestors, &pids);
    for (size_t i = 0; !error && i < pids.len; i++)
        error = add_threads(kernel, pids.at[i], tasks);
    pt_vec_deinit(&pids);
    return error;
}

struct pt_error *pt_procfs_targets(const struct pt_kernel *kernel,
                                   const struct pt_targets_request *request, bool must_exist,
                                   pt_tasks *tasks)
{
    tasks->len = 0;
    if (pt_request_follows_command(request))
        return pt_vec_push(tasks, (struct pt_task){request->child, request->child});
    PT_TRY(add_named(kernel, &request->pids, true, must_exist, tasks));
    PT_TRY(add_named(kernel, &request->tids, false, must_exist, tasks));
    if (request->children)
        PT_TRY(add_descendants(kernel, &request->pids, tasks));
    sort_unique(tasks);
    return NULL;
}

bool pt_tasks_grew(const pt_tasks *before, const pt_tasks *after)
{
    PT_EACH (task, after)
        if (!before->len || !bsearch(task, before->at, before->len, sizeof *task, by_tid))
            return true;
    return false;
}

struct pt_error *pt_procfs_state(const struct pt_kernel *kernel, struct pt_task task,
                                 struct pt_task_state *state)
{
    *state = (struct pt_task_state){0};
    if (kernel->foreign_procfs)
        return NULL;
    struct pt_buf text = {0};
    int status = task.tid
                     ? pt_read_text(&text, "%s/%d/task/%d/stat", kernel->procfs, task.pid, task.tid)
                     : pt_read_text(&text, "%s/%d/stat", kernel->procfs, task.pid);
    if (!status)
        pt_task_state_parse(pt_buf_text(&text), state);
    pt_buf_deinit(&text);
    return status == -ENOMEM ? pt_fail_memory() : NULL;
}

bool pt_procfs_cpu_time(struct pt_kernel *kernel, struct pt_task task, uint64_t *ns)
{
    if (task.tid == PT_ANY)
        return !kernel->process_cpu_ns(kernel, task.pid, ns);
    struct pt_kept_files files = {0};
    struct pt_thread_times times = {0};
    int status = pt_thread_times(&files, &(struct pt_process_files){kernel->procfs, task.pid},
                                 &(struct pt_thread_files){task.tid}, &times);
    pt_buf_deinit(&files.text);
    *ns = times.run_ns;
    return !status;
}

bool pt_procfs_exists(const struct pt_kernel *kernel, int tid)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%d", kernel->procfs, tid);
    return !access(path, F_OK);
}

bool pt_procfs_in_pid_namespace(const struct pt_kernel *kernel)
{
    const ino_t first_namespace = 0xeffffffc; /* the same on every machine */
    char path[PATH_MAX];
    struct stat status;
    snprintf(path, sizeof path, "%s/self/ns/pid", kernel->procfs);
    return !stat(path, &status) && status.st_ino != first_namespace;
}

int pt_procfs_name(const struct pt_kernel *kernel, int tid, char name[PT_COMM_BYTES])
{
    if (kernel->foreign_procfs)
        return -EXDEV;
    struct pt_buf text = {0};
    int status = pt_read_text(&text, "%s/%d/comm", kernel->procfs, tid);
    if (!status)
        snprintf(name, PT_COMM_BYTES, "%s", pt_buf_text(&text));
    pt_buf_deinit(&text);
    return status;
}
