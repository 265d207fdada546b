#include "lib/pmu/topology.h"
#include "record/targets/descriptors.h"
#include "record/targets/features.h"
#include "record/targets/heirs.h"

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

static struct pt_target target_on(const struct pt_heirs *heirs, int tid, int cpu)
{
    struct pt_target target = pt_board_task(heirs->board, tid, true);
    target.cpu = cpu;
    target.adjust = heirs->counts_lost ? report_exits_and_losses : report_exits;
    return target;
}

/* Reads have the layout of the counters', so that one loop can ask them all for their losses. */
static struct perf_event_attr dummy_attr(const struct pt_heirs *heirs)
{
    struct perf_event_attr attr = pt_dummy_attr();
    target_on(heirs, 0, 0).adjust(&attr);
    attr.inherit_stat = 0;
    return attr;
}

static struct pt_error *open_dummy(struct pt_heirs *heirs, struct perf_event_attr attr, int tid,
                                   int cpu, int *fd)
{
    struct pt_kernel *kernel = heirs->board->kernel;
    *fd = kernel->open(kernel, &attr, tid, cpu, -1, 0);
    return *fd < 0 ? pt_dummy_error(kernel, -*fd, tid, cpu) : NULL;
}

/* A tracker's ring belongs to an event on the recorder itself, which never hangs up on poll. */
static struct pt_error *open_doorbells(struct pt_heirs *heirs)
{
    PT_TRY(pt_vec_reserve(&heirs->doorbells, heirs->cpus.len));
    for (size_t i = 0; i < heirs->cpus.len; i++) {
        struct perf_event_attr attr = dummy_attr(heirs);
        attr.disabled = 1;
        attr.watermark = 1;
        attr.wakeup_watermark = 1;
        PT_TRY(open_dummy(heirs, attr, 0, heirs->cpus.at[i], &heirs->doorbells.at[i]));
        heirs->doorbells.len++;
        PT_TRY(pt_vec_push(&pt_heirs_row(heirs, i)[pt_heirs_tracker(heirs)].fds,
                           heirs->doorbells.at[i]));
    }
    return NULL;
}

struct pt_error *pt_heirs_init(struct pt_heirs *heirs, struct pt_board *board, const pt_ints *slots)
{
    *heirs = (struct pt_heirs){
        .board = board, .slots = slots, .counts_lost = pt_kernel_counts_lost(board->kernel)};
    for (size_t i = 0; i < slots->len; i++)
        heirs->hardware |= pt_heirs_is_hardware(heirs, i);
    /* A task's event can wait for a CPU that is offline. */
    PT_TRY(pt_topology_list(board->kernel, "present", &heirs->cpus));
    PT_EACH (cpu, &heirs->cpus) {
        const struct pt_target target = target_on(heirs, 0, *cpu);
        size_t counters = pt_counters_descriptors(board->list, &target) + heirs->hardware;
        heirs->task_descriptors += board->request->no_inherit ? 1 : 1 + counters;
    }
    board->descriptors += heirs->cpus.len;
    PT_TRY(pt_descriptors_require(board->descriptors));
    PT_TRY(pt_vec_resize(&heirs->taps, heirs->cpus.len * (pt_heirs_tracker(heirs) + 1)));
    if (heirs->cpus.len && !board->request->no_inherit)
        PT_TRY(pt_kernel_reports_exits(board->kernel, heirs->cpus.at[0], &heirs->reports_exits));
    return open_doorbells(heirs);
}

static void close_opening(const struct pt_heirs *heirs, const struct pt_heirs_opening *opening)
{
    struct pt_kernel *kernel = heirs->board->kernel;
    pt_counters_close(opening->counters);
    if (opening->clock >= 0)
        kernel->close(kernel, opening->clock);
    if (opening->tracker >= 0)
        kernel->close(kernel, opening->tracker);
}

void pt_heirs_deinit(struct pt_heirs *heirs)
{
    PT_EACH (tap, &heirs->taps) {
        pt_ring_deinit(&tap->ring);
        pt_vec_deinit(&tap->fds);
    }
    PT_EACH (opening, &heirs->openings)
        close_opening(heirs, opening);
    PT_EACH (fd, &heirs->doorbells)
        heirs->board->kernel->close(heirs->board->kernel, *fd);
    pt_vec_deinit(&heirs->taps);
    pt_vec_deinit(&heirs->openings);
    pt_vec_deinit(&heirs->doorbells);
    pt_vec_deinit(&heirs->cpus);
    pt_vec_deinit(&heirs->due);
}

/* A clock that ran for longer than the counters would look like multiplexing, so it starts last. */
static struct pt_error *open_counters(struct pt_heirs *heirs, const struct pt_target *target,
                                      struct pt_heirs_opening *opening)
{
    PT_TRY(pt_counters_open(heirs->board->list, target, &opening->counters));
    if (!target->enable_on_exec)
        PT_TRY(pt_counters_enable(opening->counters, true));
    if (!heirs->hardware)
        return NULL;
    struct perf_event_attr clock = dummy_attr(heirs);
    clock.inherit = clock.inherit_stat = 1;
    clock.disabled = clock.enable_on_exec = target->enable_on_exec;
    return open_dummy(heirs, clock, target->tid, target->cpu, &opening->clock);
}

struct pt_error *pt_heirs_add(struct pt_heirs *heirs, int tid, uint32_t root)
{
    bool inherit = !heirs->board->request->no_inherit;
    struct perf_event_attr tracker = dummy_attr(heirs);
    tracker.task = tracker.comm = tracker.comm_exec = tracker.mmap = 1;
    tracker.inherit = inherit;
    for (uint32_t i = 0; i < heirs->cpus.len; i++) {
        PT_TRY(pt_vec_push(&heirs->openings, (struct pt_heirs_opening){root, i, -1, -1, NULL}));
        struct pt_heirs_opening *opening = &heirs->openings.at[heirs->openings.len - 1];
        const struct pt_target target = target_on(heirs, tid, heirs->cpus.at[i]);
        PT_TRY(open_dummy(heirs, tracker, tid, target.cpu, &opening->tracker));
        if (inherit)
            PT_TRY(open_counters(heirs, &target, opening));
    }
    return NULL;
}

void pt_heirs_drop(struct pt_heirs *heirs, uint32_t root)
{
    /* They are in the order of their roots, and the newest are dropped most often. */
    struct pt_heirs_opening *at = heirs->openings.at;
    size_t end = heirs->openings.len, start;
    while (end && at[end - 1].root > root)
        end--;
    for (start = end; start && at[start - 1].root == root; start--)
        close_opening(heirs, &at[start - 1]);
    if (start < end)
        memmove(at + start, at + end, (heirs->openings.len - end) * sizeof *at);
    heirs->openings.len -= end - start;
}

struct pt_error *pt_heirs_stop(struct pt_heirs *heirs)
{
    struct pt_kernel *kernel = heirs->board->kernel;
    PT_EACH (opening, &heirs->openings) {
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

static struct pt_error *add_to_taps(struct pt_heirs *heirs, const struct pt_heirs_opening *opening)
{
    struct pt_tap *row = pt_heirs_row(heirs, opening->cpu_index);
    const struct pt_counters *counters = opening->counters;
    for (size_t i = 0, slot = 0; counters && i < pt_counters_count(counters); i++) {
        while (heirs->slots->at[slot] != (int)pt_counters_instance(counters, i))
            slot++;
        PT_TRY(pt_vec_push(&row[slot].fds, pt_counters_fd(counters, i)));
    }
    if (opening->clock >= 0)
        PT_TRY(pt_vec_push(&row[pt_heirs_clock(heirs)].fds, opening->clock));
    return pt_vec_push(&row[pt_heirs_tracker(heirs)].fds, opening->tracker);
}

/*
 * Each event has a ring of its own: a thread writes its shares from whichever CPU it exits on, and
 * the kernel only keeps such writers apart within one event.
 */
static struct pt_error *map_rings(struct pt_heirs *heirs, size_t pages)
{
    PT_EACH (tap, &heirs->taps)
        pt_ring_deinit(&tap->ring);
    PT_EACH (tap, &heirs->taps)
        if (tap->fds.len)
            PT_TRY(pt_ring_init(&tap->ring, heirs->board->kernel, tap->fds.at[0], pages));
    return NULL;
}

static struct pt_error *map_largest_rings(struct pt_heirs *heirs)
{
    size_t bytes = LARGEST_RING;
    while (bytes > SMALL_RING && bytes * heirs->taps.len > ALL_RINGS)
        bytes /= 2;
    for (size_t pages = bytes / (size_t)sysconf(_SC_PAGESIZE);; pages /= 2) {
        struct pt_error *error = map_rings(heirs, PT_MAX(pages, 1));
        if (!error || pt_error_errno(error) != EPERM || pages <= 1)
            return error;
        pt_error_destroy(error);
    }
}

struct pt_error *pt_heirs_connect(struct pt_heirs *heirs)
{
    struct pt_kernel *kernel = heirs->board->kernel;
    PT_EACH (opening, &heirs->openings)
        PT_TRY(add_to_taps(heirs, opening));
    PT_TRY(map_largest_rings(heirs));
    PT_EACH (tap, &heirs->taps) {
        for (size_t i = 1; i < tap->fds.len; i++) {
            int status = kernel->ioctl(kernel, tap->fds.at[i], PERF_EVENT_IOC_SET_OUTPUT,
                                       (unsigned long)tap->fds.at[0]);
            if (status < 0)
                return pt_fail_errno(-status, "cannot share a ring buffer between threads");
        }
    }
    for (size_t i = 0; i < heirs->cpus.len; i++) {
        const struct pt_tap *row = pt_heirs_row(heirs, i);
        for (size_t slot = 0; heirs->reports_exits && slot < heirs->slots->len; slot++)
            heirs->shares += row[slot].fds.len ? 1 + pt_heirs_is_hardware(heirs, slot) : 0;
        PT_TRY(pt_vec_push(&heirs->board->polls,
                           (struct pollfd){row[pt_heirs_tracker(heirs)].fds.at[0], POLLIN, 0}));
    }
    return NULL;
}
