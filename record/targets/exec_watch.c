#include "record/targets/exec_watch.h"

#include "lib/pmu/topology.h"
#include "record/targets/descriptors.h"

#include <errno.h>
#include <unistd.h>

enum {
    MOST_CPUS = 8,
    RING_BYTES = 128 << 10, /* holds some 250 short programs, and wakes us when it is half full */
};

static struct perf_event_attr stamped_dummy(void)
{
    struct perf_event_attr attr = pt_dummy_attr();
    pt_notice_stamp(&attr);
    return attr;
}

static void stop(struct pt_exec_watch *watch)
{
    struct pt_counting *counting = watch->counting;
    counting->sees_execs = false;
    PT_EACH (event, &watch->events)
        counting->kernel->close(counting->kernel, event->fd);
    for (size_t i = 0; i < watch->rings.len; i++) {
        pt_shared_ring_deinit(&watch->rings.at[i]);
        if (watch->first_poll + i < counting->polls.len)
            counting->polls.at[watch->first_poll + i].fd = -1;
    }
    watch->events.len = watch->rings.len = 0;
}

/* The lack of descriptors or of locked memory is no reason not to count. */
static struct pt_error *stop_on(struct pt_exec_watch *watch, struct pt_error *error)
{
    if (!error || pt_error_kind(error) == PT_ERROR_MEMORY || pt_error_errno(error) == ESRCH)
        return error;
    pt_error_destroy(error);
    stop(watch);
    return NULL;
}

static struct pt_error *open_rings(struct pt_exec_watch *watch, pt_ints *cpus)
{
    struct pt_counting *counting = watch->counting;
    PT_TRY(pt_topology_list(counting->kernel, "present", cpus));
    if (cpus->len > MOST_CPUS)
        return NULL;
    PT_TRY(pt_vec_resize(&watch->rings, cpus->len));
    size_t pages = PT_MAX(RING_BYTES / (size_t)getpagesize(), 1);
    for (size_t i = 0; i < cpus->len; i++) {
        struct pt_shared_ring *ring = &watch->rings.at[i];
        PT_TRY(pt_shared_ring_init(ring, counting->kernel, stamped_dummy(), cpus->at[i], pages));
        PT_TRY(pt_vec_push(&counting->polls, (struct pollfd){ring->fd, POLLIN, 0}));
    }
    counting->sees_execs = true;
    return NULL;
}

struct pt_error *pt_exec_watch_init(struct pt_exec_watch *watch, struct pt_counting *counting)
{
    *watch = (struct pt_exec_watch){counting, .first_poll = counting->polls.len};
    pt_ints cpus = {0};
    struct pt_error *error = stop_on(watch, open_rings(watch, &cpus));
    pt_vec_deinit(&cpus);
    return error;
}

void pt_exec_watch_deinit(struct pt_exec_watch *watch)
{
    if (watch->counting)
        stop(watch);
    pt_vec_deinit(&watch->rings);
    pt_vec_deinit(&watch->events);
    pt_vec_deinit(&watch->queue.notices);
    pt_vec_deinit(&watch->loading);
}

static struct pt_error *open_events(struct pt_exec_watch *watch, int tid, uint32_t root)
{
    struct perf_event_attr attr = stamped_dummy();
    attr.task = attr.comm = attr.comm_exec = attr.mmap = 1;
    attr.inherit = !watch->counting->request->no_inherit;
    PT_TRY(pt_vec_reserve(&watch->events, watch->events.len + watch->rings.len));
    PT_EACH (ring, &watch->rings) {
        int fd;
        PT_TRY(pt_shared_ring_open(ring, attr, tid, &fd));
        watch->events.at[watch->events.len++] = (struct pt_exec_event){root, fd};
    }
    return NULL;
}

struct pt_error *pt_exec_watch_add(struct pt_exec_watch *watch, int tid, uint32_t root)
{
    size_t own = watch->events.len + 2 * watch->rings.len;
    if (own && !pt_descriptors_allow(watch->counting->descriptors + own))
        stop(watch);
    /* Attaching can take long enough to fill a ring. */
    PT_TRY(pt_exec_watch_update(watch));
    return stop_on(watch, open_events(watch, tid, root));
}

void pt_exec_watch_drop(struct pt_exec_watch *watch, uint32_t root)
{
    size_t kept = 0;
    PT_EACH (event, &watch->events) {
        if (event->root == root)
            watch->counting->kernel->close(watch->counting->kernel, event->fd);
        else
            watch->events.at[kept++] = *event;
    }
    watch->events.len = kept;
    /* What these events had begun to report will never be finished. */
    watch->loading.len = 0;
}

static struct pt_error *take_record(void *context, const struct perf_event_header *record)
{
    struct pt_exec_watch *watch = context;
    struct pt_notice notice;
    return pt_notice_parse(record, &notice) && notice.kind != PT_NOTICE_BIRTH &&
                   notice.kind != PT_NOTICE_NAME
               ? pt_vec_push(&watch->queue.notices, notice)
               : NULL;
}

static struct pt_error *drain(void *context)
{
    struct pt_exec_watch *watch = context;
    bool lost = false;
    PT_EACH (ring, &watch->rings)
        PT_TRY(pt_shared_ring_drain(ring, take_record, watch, &lost));
    /* Without a record of its code, an ordinary program would look like one of those. */
    if (lost) {
        stop(watch);
        watch->queue.notices.len = 0;
    }
    return NULL;
}

static struct pt_error *apply(struct pt_exec_watch *watch, const struct pt_notice *notice)
{
    pt_ints *loading = &watch->loading;
    if (notice->kind == PT_NOTICE_EXEC)
        return pt_vec_push(loading, notice->tid);
    for (size_t i = loading->len; i--;) {
        if (loading->at[i] != notice->tid)
            continue;
        loading->at[i] = loading->at[--loading->len];
        if (notice->kind == PT_NOTICE_EXIT)
            pt_counting_lack_from_now(watch->counting, PT_INCIDENT_PRIVILEGED_EXEC);
    }
    return NULL;
}

struct pt_error *pt_exec_watch_update(struct pt_exec_watch *watch)
{
    PT_TRY(pt_notice_queue_gather(&watch->queue, drain, watch));
    for (size_t i = 0; i < watch->queue.ready; i++)
        PT_TRY(apply(watch, &watch->queue.notices.at[i]));
    return NULL;
}
