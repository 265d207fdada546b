#include "record/targets/presence.h"

#include <errno.h>

struct pt_error *pt_presence_init(struct pt_presence *presence, struct pt_counting *counting)
{
    *presence = (struct pt_presence){.counting = counting};
    counting->descriptors++;
    /* Every descendant inherits an event, on whichever CPU it is meant to count. */
    int cpu = counting->machine.cpus.len ? counting->machine.cpus.at[0].number : 0;
    struct pt_error *error =
        pt_shared_ring_init(&presence->ring, counting->kernel, pt_dummy_attr(), cpu, 0);
    if (!error || pt_error_errno(error) != EPERM)
        return error;
    pt_warn(counting->log, "processes that outlive the command will go unnoticed: %s",
            pt_error_message(error));
    pt_error_destroy(error);
    *presence = (struct pt_presence){0};
    return NULL;
}

static void remove_at(struct pt_presence *presence, size_t index)
{
    struct pt_kernel *kernel = presence->counting->kernel;
    kernel->close(kernel, presence->polls.at[index].fd);
    presence->polls.at[index] = presence->polls.at[--presence->polls.len];
    presence->threads.at[index] = presence->threads.at[--presence->threads.len];
}

void pt_presence_deinit(struct pt_presence *presence)
{
    while (presence->threads.len)
        remove_at(presence, presence->threads.len - 1);
    pt_shared_ring_deinit(&presence->ring);
    pt_vec_deinit(&presence->threads);
    pt_vec_deinit(&presence->polls);
}

struct pt_error *pt_presence_add(struct pt_presence *presence, struct pt_task task, uint32_t root)
{
    if (!presence->counting)
        return NULL;
    PT_TRY(pt_vec_reserve(&presence->threads, presence->threads.len + 1));
    PT_TRY(pt_vec_reserve(&presence->polls, presence->polls.len + 1));
    struct perf_event_attr attr = pt_dummy_attr();
    attr.disabled = 1;
    attr.inherit = !presence->counting->request->no_inherit;
    int fd;
    PT_TRY(pt_shared_ring_open(&presence->ring, attr, task.tid, &fd));
    presence->threads.at[presence->threads.len++] = (struct pt_present){task, root};
    presence->polls.at[presence->polls.len++] = (struct pollfd){.fd = fd};
    return NULL;
}

void pt_presence_drop(struct pt_presence *presence, uint32_t root)
{
    for (size_t i = presence->threads.len; i--;) {
        if (presence->threads.at[i].root == root) {
            remove_at(presence, i);
            return;
        }
    }
}

/* When another thread calls exec, it takes over the id of the first, and keeps its own events. */
static bool has_counted_sibling(const struct pt_presence *presence, int pid)
{
    for (size_t i = 0; i < presence->threads.len; i++)
        if (presence->threads.at[i].task.pid == pid && !presence->polls.at[i].revents)
            return true;
    return false;
}

static struct pt_error *take_hangups(struct pt_presence *presence)
{
    for (size_t i = presence->threads.len; i--;) {
        if (!presence->polls.at[i].revents)
            continue;
        struct pt_task task = presence->threads.at[i].task;
        struct pt_task_state state = {0};
        if (!presence->counting->sees_execs)
            PT_TRY(pt_procfs_state(presence->counting->kernel, task, &state));
        if (state.letter && !state.exiting && !has_counted_sibling(presence, task.pid))
            pt_counting_lack_from_now(presence->counting, PT_INCIDENT_PRIVILEGED_EXEC);
        remove_at(presence, i);
    }
    return NULL;
}

struct pt_error *pt_presence_update(struct pt_presence *presence, uint64_t until_ns)
{
    while (presence->threads.len) {
        struct pt_kernel *kernel = presence->counting->kernel;
        if (kernel->wait(kernel, presence->polls.at, presence->polls.len, until_ns) <= 0)
            break;
        PT_TRY(take_hangups(presence));
    }
    return NULL;
}
