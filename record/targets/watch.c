#include "record/targets/watch.h"

#include "record/targets/descriptors.h"
#include "record/targets/procfs.h"

#include <errno.h>

static void release(struct pt_watch *watch, size_t index)
{
    struct pollfd *slot = &watch->counting->polls.at[index];
    if (slot->fd < 0)
        return;
    pt_ring_deinit(&watch->list.at[index].ring);
    watch->counting->kernel->close(watch->counting->kernel, slot->fd);
    *slot = (struct pollfd){.fd = -1};
    watch->living--;
}

/* The descriptor, or -ESRCH if they have all ended. */
static int open_any(struct pt_kernel *kernel, const pt_tasks *tasks)
{
    int fd = -ESRCH;
    for (size_t i = 0; fd == -ESRCH && i < tasks->len; i++) {
        struct perf_event_attr attr = pt_dummy_attr();
        fd = kernel->open(kernel, &attr, tasks->at[i].tid, PT_ANY, -1, 0);
    }
    return fd;
}

/* A thread can start its successor and end between the listing and the opening. */
static struct pt_error *open_process(struct pt_kernel *kernel, int pid, int *fd)
{
    pt_tasks tried = {0}, listed = {0};
    struct pt_error *error = NULL;
    *fd = -ESRCH;
    while (*fd == -ESRCH && !(error = pt_procfs_threads(kernel, pid, &listed)) &&
           pt_tasks_grew(&tried, &listed)) {
        *fd = open_any(kernel, &listed);
        pt_vec_deinit(&tried);
        tried = listed;
        listed = (pt_tasks){0};
    }
    pt_vec_deinit(&tried);
    pt_vec_deinit(&listed);
    return error;
}

static struct pt_error *open_watch(struct pt_watch *watch, size_t index)
{
    struct pt_kernel *kernel = watch->counting->kernel;
    struct pt_watched *watched = &watch->list.at[index];
    int fd;
    if (watched->process)
        PT_TRY(open_process(kernel, watched->id, &fd));
    else
        fd = open_any(kernel, &(pt_tasks){&(struct pt_task){0, watched->id}, 1, 1});
    if (fd < 0 && fd != -ESRCH)
        return pt_dummy_error(kernel, -fd, watched->id, PT_ANY);
    if (fd < 0)
        return pt_fail_errno(-fd, "cannot count %s %d", watched->process ? "process" : "thread",
                             watched->id);
    watch->counting->polls.at[index].fd = fd;
    watch->living++;
    return pt_ring_init(&watched->ring, kernel, fd, 0);
}

static struct pt_error *add(struct pt_watch *watch, const pt_ints *ids, bool process)
{
    PT_EACH (id, ids) {
        PT_TRY(pt_vec_push(&watch->counting->polls, (struct pollfd){.fd = -1}));
        PT_TRY(pt_vec_push(&watch->list, (struct pt_watched){.id = *id, .process = process}));
        PT_TRY(open_watch(watch, watch->list.len - 1));
    }
    return NULL;
}

struct pt_error *pt_watch_init(struct pt_watch *watch, struct pt_counting *counting)
{
    *watch = (struct pt_watch){.counting = counting};
    counting->descriptors += counting->request->pids.len + counting->request->tids.len;
    pt_descriptors_allow(counting->descriptors);
    PT_TRY(add(watch, &counting->request->pids, true));
    return add(watch, &counting->request->tids, false);
}

void pt_watch_deinit(struct pt_watch *watch)
{
    for (size_t i = 0; i < watch->list.len; i++)
        release(watch, i);
    pt_vec_deinit(&watch->list);
}

struct pt_error *pt_watch_service(struct pt_watch *watch, bool *news)
{
    struct pt_counting *counting = watch->counting;
    *news = watch->living &&
            counting->kernel->wait(counting->kernel, counting->polls.at, watch->list.len, 0) > 0;
    if (!*news)
        return NULL;
    for (size_t i = 0; i < watch->list.len; i++) {
        if (!counting->polls.at[i].revents)
            continue;
        release(watch, i);
        struct pt_error *error = watch->list.at[i].process ? open_watch(watch, i) : NULL;
        int number = error ? pt_error_errno(error) : 0;
        /* The kernel also drops the counters of a process that gains privileges. */
        if (number == EACCES)
            pt_warn(counting->log, "%s", pt_error_message(error));
        else if (error && number != ESRCH)
            return error;
        pt_error_destroy(error);
    }
    return NULL;
}
