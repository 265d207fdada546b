#include "record/mem/rings.h"

#include "lib/base/parse.h"
#include "lib/pmu/counters.h"
#include "lib/pmu/topology.h"

#include <errno.h>
#include <sys/epoll.h>
#include <unistd.h>

enum {
    RING_BYTES = 512 << 10, /* what every user may lock for each CPU */
    ROOT_RING_BYTES = 4 << 20,
    ROOT_TOTAL_BYTES = 128 << 20,
};

struct opening {
    struct mem_rings *rings;
    struct mem_plan *plan;
    const struct mem_target *target;
    const struct pt_log *log;
    size_t pages;
    int ring_fd;    /* of the CPU that is being opened, or -1 */
    pt_ints opened; /* for each sampler: its latest descriptor, or -1 */
    size_t samplers;
    bool warned;
};

void mem_rings_deinit(struct mem_rings *rings)
{
    PT_EACH (ring, &rings->rings)
        pt_ring_deinit(ring);
    PT_EACH (descriptor, &rings->descriptors)
        rings->kernel->close(rings->kernel, descriptor->fd);
    if (rings->epoll >= 0)
        close(rings->epoll);
    pt_vec_deinit(&rings->rings);
    pt_vec_deinit(&rings->descriptors);
}

static int open_event(const struct opening *o, struct perf_event_attr attr,
                      const struct pt_target *at, int group_fd)
{
    struct pt_kernel *kernel = o->rings->kernel;
    bool cgroup = at->cgroup_fd != PT_ANY;
    attr.read_format = o->rings->tracker.read_format;
    attr.inherit = at->inherit;
    attr.disabled = group_fd < 0;
    attr.enable_on_exec = at->enable_on_exec && group_fd < 0;
    return kernel->open(kernel, &attr, cgroup ? at->cgroup_fd : at->tid, at->cpu, group_fd,
                        PERF_FLAG_FD_CLOEXEC | (cgroup ? PERF_FLAG_PID_CGROUP : 0));
}

static struct pt_error *map_ring(struct opening *o, int fd)
{
    struct mem_rings *rings = o->rings;
    PT_TRY(pt_vec_resize(&rings->rings, rings->rings.len + 1));
    struct pt_ring *ring = &rings->rings.at[rings->rings.len - 1];
    struct pt_error *error;
    while ((error = pt_ring_init(ring, rings->kernel, fd, o->pages)) &&
           pt_error_errno(error) == EPERM && o->pages > 2) {
        pt_error_destroy(error);
        o->pages /= 2;
    }
    o->ring_fd = fd;
    /*
     * By edge, since an event whose task has ended reports a hangup for ever. Should this fail, the
     * ring is still emptied at every tick, and what overflows is reported as lost.
     */
    epoll_ctl(rings->epoll, EPOLL_CTL_ADD, fd, &(struct epoll_event){.events = EPOLLIN | EPOLLET});
    return error;
}

/* Takes over the descriptor, and connects it to the CPU's ring. */
static struct pt_error *keep(struct opening *o, struct mem_descriptor descriptor)
{
    struct pt_kernel *kernel = o->rings->kernel;
    struct pt_error *error = pt_vec_push(&o->rings->descriptors, descriptor);
    if (error) {
        kernel->close(kernel, descriptor.fd);
        return error;
    }
    if (o->ring_fd < 0)
        return map_ring(o, descriptor.fd);
    int result =
        kernel->ioctl(kernel, descriptor.fd, PERF_EVENT_IOC_SET_OUTPUT, (unsigned long)o->ring_fd);
    return result < 0 ? pt_fail_errno(-result, "cannot share a ring for memory samples") : NULL;
}

static bool is_gone(int result)
{
    return result == -ESRCH || result == -ENODEV;
}

static struct pt_error *open_tracker(struct opening *o, struct pt_target at)
{
    struct perf_event_attr *attr = &o->rings->tracker;
    at.enable_on_exec = false;
    int fd;
    /* Counts of lost records came with Linux 6.0, and build ids with 5.12. */
    while ((fd = open_event(o, *attr, &at, -1)) == -EINVAL && attr->build_id) {
        attr->build_id = attr->read_format != 0;
        attr->read_format = 0;
    }
    if (fd < 0)
        return is_gone(fd) ? NULL
                           : pt_open_error(o->rings->kernel, -fd, "memory accesses", attr, &at);
    return keep(o, (struct mem_descriptor){fd, .tracks = true});
}

/* Asks for less, if that may help. */
static bool relax_request(struct opening *o, struct mem_sampler *sampler, int number)
{
    struct perf_event_attr *attr = &sampler->attr;
    if ((number == EACCES || number == EPERM) && sampler->may_drop_kernel &&
        !attr->exclude_kernel) {
        attr->exclude_kernel = attr->exclude_hv = 1;
        if (!o->warned)
            pt_warn(o->log, "only accesses from user space are sampled: the kernel's need "
                            "CAP_PERFMON, or kernel.perf_event_paranoid at 1 or less");
        o->warned = true;
        return true;
    }
    if ((number != EINVAL && number != EOPNOTSUPP) || attr->precise_ip <= sampler->least_precision)
        return false;
    attr->precise_ip--;
    return true;
}

static struct pt_error *explain(const struct opening *o, const struct mem_sampler *sampler,
                                int number, const struct pt_target *at)
{
    if (number == ENOENT)
        return pt_fail(PT_ERROR_UNSUPPORTED,
                       "this machine does not have %s; --mem-event page-faults works everywhere",
                       sampler->name);
    if (number == ENODATA)
        return pt_fail(PT_ERROR_USAGE,
                       "%s needs mem-loads-aux to lead its group; --mem sees to that",
                       sampler->name);
    if (number == EINVAL && sampler->ibs)
        return pt_fail(
            PT_ERROR_UNSUPPORTED,
            "the kernel refuses %s: IBS takes no :u or :k, its period is at least 144, and "
            "older kernels sample only whole CPUs with it (-a)",
            sampler->name);
    if ((number == EINVAL || number == EOPNOTSUPP) && sampler->attr.precise_ip)
        return pt_fail(PT_ERROR_UNSUPPORTED,
                       "the kernel cannot sample %s precisely, which addresses need; most virtual "
                       "machines cannot. --mem-event page-faults works everywhere",
                       sampler->name);
    return pt_open_error(o->rings->kernel, number, sampler->name, &sampler->attr, at);
}

static struct pt_error *open_samplers(struct opening *o, const struct pt_target *at)
{
    for (size_t i = 0; i < o->plan->samplers.len; i++) {
        struct mem_sampler *sampler = &o->plan->samplers.at[i];
        bool leads = sampler->leader == i;
        o->opened.at[i] = -1;
        int group_fd = o->opened.at[sampler->leader], fd;
        if ((sampler->cpus->len && !pt_list_has(sampler->cpus, at->cpu)) ||
            (!leads && group_fd < 0))
            continue;
        do
            fd = open_event(o, sampler->attr, at, group_fd);
        while (fd < 0 && relax_request(o, sampler, -fd));
        if (is_gone(fd))
            continue;
        if (fd < 0)
            return explain(o, sampler, -fd, at);
        PT_TRY(keep(o, (struct mem_descriptor){fd, .leads = leads}));
        o->opened.at[i] = fd;
        o->samplers++;
        o->rings->sees_kernel |= !sampler->attr.exclude_kernel;
    }
    return NULL;
}

/* Every CPU has trackers: a task may map on one, and be sampled on another. */
static struct pt_error *open_on_cpu(struct opening *o, int cpu, int tid)
{
    const struct mem_target *target = o->target;
    struct pt_target at = {.cpu = cpu,
                           .tid = tid,
                           .cgroup_fd = PT_ANY,
                           .inherit = tid != PT_ANY && target->inherit,
                           .enable_on_exec = tid == target->child && target->enable_on_exec};
    PT_TRY(open_tracker(o, at));
    if (target->cpus.len && !pt_list_has(&target->cpus, cpu))
        return NULL;
    PT_EACH (fd, &target->cgroup_fds) {
        at.cgroup_fd = *fd;
        PT_TRY(open_samplers(o, &at));
    }
    return target->cgroup_fds.len ? NULL : open_samplers(o, &at);
}

static struct pt_error *switch_events(struct mem_rings *rings, bool trackers, bool on)
{
    PT_EACH (descriptor, &rings->descriptors) {
        if (!(trackers ? descriptor->tracks : descriptor->leads))
            continue;
        int result = rings->kernel->ioctl(rings->kernel, descriptor->fd,
                                          on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
        if (result < 0)
            return pt_fail_errno(-result, "cannot %s sampling", on ? "start" : "stop");
    }
    return NULL;
}

static struct pt_error *open_all(struct opening *o, const pt_ints *tids, pt_ints *online)
{
    PT_TRY(pt_topology_list(o->rings->kernel, "online", online));
    PT_TRY(pt_vec_resize(&o->opened, o->plan->samplers.len));
    size_t bytes = geteuid() ? RING_BYTES : ROOT_RING_BYTES;
    while (bytes > RING_BYTES && bytes * online->len > ROOT_TOTAL_BYTES)
        bytes /= 2;
    o->pages = bytes / (size_t)getpagesize();
    PT_EACH (cpu, online) {
        o->ring_fd = -1;
        for (size_t i = 0; i < PT_MAX(tids->len, 1); i++)
            PT_TRY(open_on_cpu(o, *cpu, tids->len ? tids->at[i] : PT_ANY));
    }
    if (!o->samplers)
        return pt_fail(PT_ERROR_USAGE, "there is nothing to sample: the tasks have ended, or the "
                                       "chosen CPUs do not have the event");
    return switch_events(o->rings, true, true);
}

struct pt_error *mem_rings_open(struct mem_rings *rings, struct mem_plan *plan,
                                const struct mem_target *target, const pt_ints *tids,
                                const struct pt_log *log)
{
    rings->tracker = (struct perf_event_attr){.type = PERF_TYPE_SOFTWARE,
                                              .config = PERF_COUNT_SW_DUMMY,
                                              .sample_period = 1,
                                              .read_format = PERF_FORMAT_LOST,
                                              .exclude_kernel = 1,
                                              .exclude_hv = 1,
                                              .mmap = 1,
                                              .mmap2 = 1,
                                              .mmap_data = 1,
                                              .build_id = 1,
                                              .comm = 1,
                                              .comm_exec = 1,
                                              .task = 1};
    mem_plan_layout(&rings->tracker);
    rings->epoll = epoll_create1(EPOLL_CLOEXEC);
    if (rings->epoll < 0)
        return pt_fail_errno(errno, "cannot wait for memory samples");
    struct opening opening = {.rings = rings, .plan = plan, .target = target, .log = log};
    pt_ints online = {0};
    struct pt_error *error = open_all(&opening, tids, &online);
    pt_vec_deinit(&online);
    pt_vec_deinit(&opening.opened);
    return error;
}

struct pt_error *mem_rings_enable(struct mem_rings *rings, bool on)
{
    return switch_events(rings, false, on);
}

void mem_rings_acknowledge(struct mem_rings *rings)
{
    struct epoll_event ready[64];
    while (epoll_wait(rings->epoll, ready, PT_COUNT(ready), 0) == PT_COUNT(ready))
        continue;
}

uint64_t mem_rings_lost(struct mem_rings *rings)
{
    uint64_t total = 0, count_and_lost[2];
    PT_EACH (descriptor, &rings->descriptors)
        if (rings->kernel->read(rings->kernel, descriptor->fd, count_and_lost,
                                sizeof count_and_lost) == sizeof count_and_lost)
            total += count_and_lost[1];
    return total;
}
