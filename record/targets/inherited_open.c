/*
 * Opens and closes the events of inherited.h. For each CPU, every initial thread gets the counters,
 * a "tracker" that reports births, names and exits, and, with hardware events, a "clock" that
 * measures the time on that CPU.
 */
#include "lib/pmu/topology.h"
#include "record/targets/descriptors.h"
#include "record/targets/inherited.h"
#include "record/targets/kernel_features.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum {
    LARGEST_RING = 256 << 10,
    SMALL_RING = 32 << 10, /* holds some 600 exits */
    ALL_RINGS = 4 << 20,   /* unless that would make them smaller than the above */
};

static void report_exits(struct perf_event_attr *attr)
{
    pt_notice_stamp(attr);
    attr->inherit_stat = 1;
    attr->read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
}

static void report_exits_and_losses(struct perf_event_attr *attr)
{
    report_exits(attr);
    attr->read_format |= PT_FORMAT_LOST;
}

static struct pt_target target_on(const struct pt_inherited *inherited, int tid, int cpu)
{
    struct pt_target target = pt_counting_task(inherited->counting, tid, true);
    target.cpu = cpu;
    target.adjust = inherited->counts_lost ? report_exits_and_losses : report_exits;
    return target;
}

/* Reads have the layout of the counters', so that one loop can ask them all for their losses. */
static struct perf_event_attr dummy_attr(const struct pt_inherited *inherited)
{
    struct perf_event_attr attr = pt_dummy_attr();
    target_on(inherited, 0, 0).adjust(&attr);
    attr.inherit_stat = 0;
    return attr;
}

static struct pt_error *open_dummy(struct pt_inherited *inherited, struct perf_event_attr attr,
                                   int tid, int cpu, int *fd)
{
    struct pt_kernel *kernel = inherited->counting->kernel;
    *fd = kernel->open(kernel, &attr, tid, cpu, -1, 0);
    return *fd < 0 ? pt_dummy_error(kernel, -*fd, tid, cpu) : NULL;
}

/* A tracker's ring belongs to an event on the recorder itself, which never hangs up on poll. */
static struct pt_error *open_ring_owners(struct pt_inherited *inherited)
{
    PT_TRY(pt_vec_reserve(&inherited->ring_owners, inherited->cpus.len));
    for (size_t i = 0; i < inherited->cpus.len; i++) {
        struct perf_event_attr attr = dummy_attr(inherited);
        attr.disabled = 1;
        attr.watermark = 1;
        attr.wakeup_watermark = 1;
        PT_TRY(
            open_dummy(inherited, attr, 0, inherited->cpus.at[i], &inherited->ring_owners.at[i]));
        inherited->ring_owners.len++;
        PT_TRY(pt_vec_push(&pt_inherited_row(inherited, i)[pt_inherited_tracker(inherited)].fds,
                           inherited->ring_owners.at[i]));
    }
    return NULL;
}

struct pt_error *pt_inherited_init(struct pt_inherited *inherited, struct pt_counting *counting,
                                   const pt_ints *slots)
{
    *inherited = (struct pt_inherited){.counting = counting,
                                       .slots = slots,
                                       .counts_lost = pt_kernel_counts_lost(counting->kernel)};
    for (size_t i = 0; i < slots->len; i++)
        inherited->hardware |= pt_inherited_is_hardware(inherited, i);
    /* A task's event can wait for a CPU that is offline. */
    PT_TRY(pt_topology_list(counting->kernel, "present", &inherited->cpus));
    PT_EACH (cpu, &inherited->cpus) {
        const struct pt_target target = target_on(inherited, 0, *cpu);
        size_t counters = pt_counters_descriptors(counting->list, &target) + inherited->hardware;
        inherited->task_descriptors += counting->request->no_inherit ? 1 : 1 + counters;
    }
    counting->descriptors += inherited->cpus.len;
    PT_TRY(pt_descriptors_require(counting->descriptors));
    PT_TRY(pt_vec_resize(&inherited->cpu_events,
                         inherited->cpus.len * (pt_inherited_tracker(inherited) + 1)));
    if (inherited->cpus.len && !counting->request->no_inherit)
        PT_TRY(pt_kernel_reports_exits(counting->kernel, inherited->cpus.at[0],
                                       &inherited->reports_exits));
    return open_ring_owners(inherited);
}

static void close_opening(const struct pt_inherited *inherited,
                          const struct pt_inherited_opening *opening)
{
    struct pt_kernel *kernel = inherited->counting->kernel;
    pt_counters_close(opening->counters);
    if (opening->clock >= 0)
        kernel->close(kernel, opening->clock);
    if (opening->tracker >= 0)
        kernel->close(kernel, opening->tracker);
}

void pt_inherited_deinit(struct pt_inherited *inherited)
{
    PT_EACH (event, &inherited->cpu_events) {
        pt_ring_deinit(&event->ring);
        pt_vec_deinit(&event->fds);
    }
    PT_EACH (opening, &inherited->openings)
        close_opening(inherited, opening);
    PT_EACH (fd, &inherited->ring_owners)
        inherited->counting->kernel->close(inherited->counting->kernel, *fd);
    pt_vec_deinit(&inherited->cpu_events);
    pt_vec_deinit(&inherited->openings);
    pt_vec_deinit(&inherited->ring_owners);
    pt_vec_deinit(&inherited->cpus);
    pt_vec_deinit(&inherited->queue.notices);
}

/* A clock that ran for longer than the counters would look like multiplexing, so it starts last. */
static struct pt_error *open_counters(struct pt_inherited *inherited,
                                      const struct pt_target *target,
                                      struct pt_inherited_opening *opening)
{
    PT_TRY(pt_counters_open(inherited->counting->list, target, &opening->counters));
    if (!target->enable_on_exec)
        PT_TRY(pt_counters_enable(opening->counters, true));
    if (!inherited->hardware)
        return NULL;
    struct perf_event_attr clock = dummy_attr(inherited);
    clock.inherit = clock.inherit_stat = 1;
    clock.disabled = clock.enable_on_exec = target->enable_on_exec;
    return open_dummy(inherited, clock, target->tid, target->cpu, &opening->clock);
}

struct pt_error *pt_inherited_add(struct pt_inherited *inherited, int tid, uint32_t root)
{
    bool inherit = !inherited->counting->request->no_inherit;
    struct perf_event_attr tracker = dummy_attr(inherited);
    tracker.task = tracker.comm = tracker.comm_exec = tracker.mmap = 1;
    tracker.inherit = inherit;
    for (uint32_t i = 0; i < inherited->cpus.len; i++) {
        PT_TRY(pt_vec_push(&inherited->openings,
                           (struct pt_inherited_opening){root, i, -1, -1, NULL}));
        struct pt_inherited_opening *opening = &inherited->openings.at[inherited->openings.len - 1];
        const struct pt_target target = target_on(inherited, tid, inherited->cpus.at[i]);
        PT_TRY(open_dummy(inherited, tracker, tid, target.cpu, &opening->tracker));
        if (inherit)
            PT_TRY(open_counters(inherited, &target, opening));
    }
    return NULL;
}

void pt_inherited_drop(struct pt_inherited *inherited, uint32_t root)
{
    /* They are in the order of their roots, and the newest are dropped most often. */
    struct pt_inherited_opening *at = inherited->openings.at;
    size_t end = inherited->openings.len, start;
    while (end && at[end - 1].root > root)
        end--;
    for (start = end; start && at[start - 1].root == root; start--)
        close_opening(inherited, &at[start - 1]);
    if (start < end)
        memmove(at + start, at + end, (inherited->openings.len - end) * sizeof *at);
    inherited->openings.len -= end - start;
}

struct pt_error *pt_inherited_stop(struct pt_inherited *inherited)
{
    struct pt_kernel *kernel = inherited->counting->kernel;
    PT_EACH (opening, &inherited->openings) {
        int status = opening->clock < 0
                         ? 0
                         : kernel->ioctl(kernel, opening->clock, PERF_EVENT_IOC_DISABLE, 0);
        if (status < 0)
            return pt_fail_errno(-status, "cannot stop the threads' clocks");
        if (opening->counters)
            PT_TRY(pt_counters_enable(opening->counters, false));
    }
    return NULL;
}

static struct pt_error *add_to_cpu_events(struct pt_inherited *inherited,
                                          const struct pt_inherited_opening *opening)
{
    struct pt_cpu_event *row = pt_inherited_row(inherited, opening->cpu_index);
    const struct pt_counters *counters = opening->counters;
    for (size_t i = 0, slot = 0; counters && i < pt_counters_count(counters); i++) {
        while (inherited->slots->at[slot] != (int)pt_counters_instance(counters, i))
            slot++;
        PT_TRY(pt_vec_push(&row[slot].fds, pt_counters_fd(counters, i)));
    }
    if (opening->clock >= 0)
        PT_TRY(pt_vec_push(&row[pt_inherited_clock(inherited)].fds, opening->clock));
    return pt_vec_push(&row[pt_inherited_tracker(inherited)].fds, opening->tracker);
}

/*
 * Each event has a ring of its own: a thread writes its shares from whichever CPU it exits on, and
 * the kernel only keeps such writers apart within one event.
 */
static struct pt_error *map_rings(struct pt_inherited *inherited, size_t pages)
{
    PT_EACH (event, &inherited->cpu_events)
        pt_ring_deinit(&event->ring);
    PT_EACH (event, &inherited->cpu_events)
        if (event->fds.len)
            PT_TRY(
                pt_ring_init(&event->ring, inherited->counting->kernel, event->fds.at[0], pages));
    return NULL;
}

static struct pt_error *map_largest_rings(struct pt_inherited *inherited)
{
    size_t bytes = LARGEST_RING;
    while (bytes > SMALL_RING && bytes * inherited->cpu_events.len > ALL_RINGS)
        bytes /= 2;
    for (size_t pages = bytes / (size_t)sysconf(_SC_PAGESIZE);; pages /= 2) {
        struct pt_error *error = map_rings(inherited, PT_MAX(pages, 1));
        if (!error || pt_error_errno(error) != EPERM || pages <= 1)
            return error;
        pt_error_destroy(error);
    }
}

struct pt_error *pt_inherited_connect(struct pt_inherited *inherited)
{
    struct pt_kernel *kernel = inherited->counting->kernel;
    PT_EACH (opening, &inherited->openings)
        PT_TRY(add_to_cpu_events(inherited, opening));
    PT_TRY(map_largest_rings(inherited));
    PT_EACH (event, &inherited->cpu_events) {
        for (size_t i = 1; i < event->fds.len; i++) {
            int status = kernel->ioctl(kernel, event->fds.at[i], PERF_EVENT_IOC_SET_OUTPUT,
                                       (unsigned long)event->fds.at[0]);
            if (status < 0)
                return pt_fail_errno(-status, "cannot share a ring buffer between threads");
        }
    }
    for (size_t i = 0; i < inherited->cpus.len; i++) {
        const struct pt_cpu_event *row = pt_inherited_row(inherited, i);
        for (size_t slot = 0; inherited->reports_exits && slot < inherited->slots->len; slot++)
            inherited->shares +=
                row[slot].fds.len ? 1 + pt_inherited_is_hardware(inherited, slot) : 0;
        PT_TRY(pt_vec_push(
            &inherited->counting->polls,
            (struct pollfd){row[pt_inherited_tracker(inherited)].fds.at[0], POLLIN, 0}));
    }
    return NULL;
}
