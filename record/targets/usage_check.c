#include "record/targets/usage_check.h"

#include "lib/base/parse.h"
#include "lib/pmu/open.h"
#include "record/targets/timeval.h"

#include <errno.h>
#include <unistd.h>

enum {
    FEWEST_FAULTS = 30, /* any dynamically linked program takes more to start */
    LEAST_NS = 2 * PT_MS,
    /* System time is sampled at the scheduler's tick, which short processes often escape. */
    SYSTEM_SLACK_NS = 20 * PT_MS,
    SYSTEM_SLACK_EACH_SWITCH_NS = 200000,
};

struct pt_error *pt_usage_check_init(struct pt_usage_check *check, struct pt_counting *counting)
{
    struct pt_kernel *kernel = counting->kernel;
    int child = counting->request->child;
    struct pt_task_state state;
    PT_TRY(pt_procfs_state(kernel, (struct pt_task){child, child}, &state));
    struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_PAGE_FAULTS};
    const struct pt_target target =
        pt_counting_task(counting, child, !counting->request->no_inherit);
    int fd = pt_open(kernel, attr, &target, -1);
    if (fd == -EACCES || fd == -EPERM) {
        attr.exclude_kernel = attr.exclude_hv = 1;
        fd = pt_open(kernel, attr, &target, -1);
    }
    if (fd < 0)
        return pt_open_error(kernel, -fd, "page faults", &attr, &target);
    counting->descriptors++;
    *check = (struct pt_usage_check){counting, fd, state.faults};
    int result = target.enable_on_exec ? 0 : kernel->ioctl(kernel, fd, PERF_EVENT_IOC_ENABLE, 0);
    return result < 0 ? pt_fail_errno(-result, "cannot count page faults") : NULL;
}

void pt_usage_check_deinit(struct pt_usage_check *check)
{
    if (check->counting)
        check->counting->kernel->close(check->counting->kernel, check->fd);
    check->counting = NULL;
}

static uint64_t excess(uint64_t whole, uint64_t part)
{
    return whole - PT_MIN(whole, part);
}

/*
 * The two never agree. A counter misses the faults that the kernel takes on a program's behalf, as
 * for MAP_POPULATE, but has their time. It misses the time of exits and of context switches, which
 * was up to 39% in most trials, but those take no faults. A program that was not counted leaves out
 * much of both. So, rarely, does one that only maps a large file and exits.
 */
bool pt_usage_shows_loss(const struct pt_usage_figures *figures)
{
    uint64_t faults = excess(figures->faults, figures->counted_faults);
    uint64_t ns = excess(figures->cpu_ns, figures->counted_ns);
    /* None of the time that a counter usually misses is in user space. */
    if (figures->cpu_ns - figures->system_ns > 2 * figures->counted_ns + SYSTEM_SLACK_NS)
        return true;
    /* Each fork and exec has a few of the kernel's own faults, and a switch or more. */
    uint64_t usual_faults = PT_MIN(3 * figures->switches, figures->counted_faults / 8);
    if (faults < FEWEST_FAULTS + usual_faults || ns < LEAST_NS)
        return false;
    uint64_t system_ns =
        PT_MIN(figures->cpu_ns, figures->system_ns + SYSTEM_SLACK_NS +
                                    figures->switches * SYSTEM_SLACK_EACH_SWITCH_NS);
    return ns > system_ns / 3 * 2 || (faults > figures->faults / 5 && ns > system_ns / 20 * 9);
}

static struct pt_usage_figures figures_of_ended(const struct rusage *usage)
{
    return (struct pt_usage_figures){
        .faults = (uint64_t)(usage->ru_minflt + usage->ru_majflt),
        .cpu_ns = timeval_ns(usage->ru_utime) + timeval_ns(usage->ru_stime),
        .system_ns = timeval_ns(usage->ru_stime),
        .switches = (uint64_t)(usage->ru_nvcsw + usage->ru_nivcsw),
    };
}

/* These have only children that were waited for. Switches are unknown, so many are assumed. */
static struct pt_usage_figures figures_of_running(const struct pt_task_state *state)
{
    uint64_t tick_ns = PT_SECOND / (uint64_t)sysconf(_SC_CLK_TCK);
    uint64_t faults = state->faults + state->children_faults;
    uint64_t system_ns = (state->system_ticks + state->children_system_ticks) * tick_ns;
    return (struct pt_usage_figures){
        .faults = faults,
        .cpu_ns = system_ns + (state->user_ticks + state->children_user_ticks) * tick_ns,
        .system_ns = system_ns,
        .switches = faults / 10,
    };
}

struct pt_error *pt_usage_check_finish(const struct pt_usage_check *check,
                                       const struct rusage *usage)
{
    struct pt_counting *counting = check->counting;
    const struct pt_targets_request *request = counting->request;
    /* If it was seen as it happened, the intervals before that stand. */
    if (counting->sees_execs || counting->lacks[PT_INCIDENT_PRIVILEGED_EXEC].lasting ||
        !counting->ever_on)
        return NULL;
    struct pt_task_state state = {0};
    if (!usage)
        PT_TRY(pt_procfs_state(counting->kernel, (struct pt_task){request->child, 0}, &state));
    struct {
        struct pt_group_head head;
        uint64_t faults;
    } got;
    if (counting->kernel->read(counting->kernel, check->fd, &got, sizeof got) != sizeof got)
        return NULL;
    struct pt_usage_figures figures = usage ? figures_of_ended(usage) : figures_of_running(&state);
    figures.faults = excess(figures.faults, check->faults_before);
    figures.counted_faults = got.faults;
    figures.counted_ns = got.head.enabled;
    /* No program runs without a fault, so none at all means that the very first was not counted. */
    bool at_once = got.head.enabled && !got.faults && figures.faults >= FEWEST_FAULTS * 2 / 3;
    if (at_once || (!request->no_inherit && pt_usage_shows_loss(&figures))) {
        pt_counting_lack_since(counting, PT_INCIDENT_PRIVILEGED_EXEC, 0);
        counting->lacks[PT_INCIDENT_PRIVILEGED_EXEC].count =
            PT_MAX(excess(figures.faults, got.faults), 1);
    }
    return NULL;
}
