#include "lib/pmu/open.h"

#include "lib/base/parse.h"
#include "lib/linux/small_file.h"
#include "lib/model/coded_events.h"

#include <errno.h>
#include <stdio.h>
#include <time.h>

static bool is_task(const struct pt_target *target)
{
    return target->tid != PT_ANY;
}

int pt_open(struct pt_kernel *kernel, struct perf_event_attr attr, const struct pt_target *target,
            int leader)
{
    attr.size = sizeof attr;
    if (!attr.sample_type)
        attr.sample_period = attr.freq = 0;
    if (target->monotonic_clock) {
        attr.use_clockid = 1;
        attr.clockid = CLOCK_MONOTONIC;
    }
    attr.read_format =
        PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    attr.inherit = target->inherit;
    /* Members start with their leader. One that joins a running group may never count. */
    attr.disabled = leader < 0;
    attr.enable_on_exec = leader < 0 && target->enable_on_exec;
    if (leader >= 0)
        attr.pinned = attr.exclusive = 0;
    if (target->adjust)
        target->adjust(&attr);
    bool cgroup = target->cgroup_fd != PT_ANY;
    return kernel->open(kernel, &attr, cgroup ? target->cgroup_fd : target->tid, target->cpu,
                        leader, cgroup ? PERF_FLAG_PID_CGROUP : 0);
}

bool pt_means_unsupported(int number)
{
    return number == ENOENT || number == EINVAL || number == EOPNOTSUPP || number == ENXIO;
}

bool pt_instance_applies(const struct pt_instance *instance, const struct pt_target *target)
{
    bool whole_cpu = !is_task(target) && target->cgroup_fd == PT_ANY;
    if (instance->uncore ? !whole_cpu || target->sampler : target->uncore_only)
        return false;
    return !instance->cpus.len || target->cpu == PT_ANY ||
           pt_list_has(&instance->cpus, target->cpu);
}

struct pt_target pt_trial_target(const struct pt_instance *instance,
                                 const struct pt_target *typical)
{
    if (is_task(typical) && !instance->uncore)
        return PT_TARGET_SELF;
    int cpu = instance->cpus.len ? instance->cpus.at[0] : typical->cpu;
    return (struct pt_target){.cpu = cpu, .tid = PT_ANY, .cgroup_fd = PT_ANY};
}

/* Intel's any=1. On other CPUs the bit means something else, and sysfs has no such term. */
static bool counts_both_threads(const struct pt_kernel *kernel, const struct perf_event_attr *attr)
{
    struct pt_buf format = {0};
    bool both = attr->type == PERF_TYPE_RAW && attr->config & PT_RAW_ANY_THREAD &&
                !pt_read_text(&format, "%s/bus/event_source/devices/cpu/format/any", kernel->sysfs);
    pt_buf_deinit(&format);
    return both;
}

struct need {
    const char *what;
    int level; /* the highest perf_event_paranoid that allows it */
};

static struct need need_of(const struct pt_kernel *kernel, const struct perf_event_attr *attr,
                           const struct pt_target *target)
{
    if (!is_task(target))
        return (struct need){"counting whole CPUs", 0};
    if (counts_both_threads(kernel, attr))
        return (struct need){"counting both threads of a core (any=1)", 0};
    if (!attr->exclude_kernel)
        return (struct need){"counting in the kernel", 1};
    return (struct need){"any counting", 2};
}

/* The kernel gives EACCES for perf_event_paranoid; a seccomp filter usually gives EPERM. */
static void explain_refusal(const struct pt_kernel *kernel, int number,
                            const struct perf_event_attr *attr, const struct pt_target *target,
                            struct pt_buf *why)
{
    struct need need = need_of(kernel, attr, target);
    int64_t level;
    if (!pt_read_int(&level, "%s/sys/kernel/perf_event_paranoid", kernel->procfs)) {
        pt_buf_printf(why, "perf_event_paranoid cannot be read; %s needs %d or less, or root",
                      need.what, need.level);
        return;
    }
    /* Levels above 2 are Debian's and Ubuntu's, where CAP_PERFMON is too little. */
    const char *capability = level > 2 ? "SYS_ADMIN" : "PERFMON";
    pt_buf_printf(why, "perf_event_paranoid is %lld", (long long)level);
    if (level > need.level && number == EACCES)
        pt_buf_printf(why,
                      ", and %s needs %d or less, or CAP_%s. Root has that, but in a container "
                      "only with: docker run --cap-add %s. To change the setting, on the host: "
                      "sudo sysctl kernel.perf_event_paranoid=%d",
                      need.what, need.level, capability, capability, need.level);
    else if (target->tid > 0 && number == EACCES)
        pt_buf_printf(why,
                      ", but no setting lets you count another user's task. Run as the owner of "
                      "task %d, or as root, who in a container needs CAP_%s",
                      target->tid, capability);
    else
        pt_buf_printf(why,
                      ", but something else forbids this: a container's seccomp filter or a "
                      "security module. Run with CAP_%s, as in: docker run --cap-add %s",
                      capability, capability);
}

static const char *hint_for(int number, const struct perf_event_attr *attr)
{
    switch (number) {
    case ENOSPC:
        return attr->type == PERF_TYPE_BREAKPOINT ? "every debug register is in use: give fewer "
                                                    "breakpoints"
                                                  : "";
    case EBUSY:
        return "another program has the PMU to itself";
    case ENOSYS:
        return "this kernel, or its sandbox, has no perf_event_open";
    case EMFILE:
        return "each event takes a descriptor for each CPU or thread: raise ulimit -n";
    default:
        return "";
    }
}

struct pt_error *pt_open_error(struct pt_kernel *kernel, int number, const char *event,
                               const struct perf_event_attr *attr, const struct pt_target *target)
{
    struct pt_buf why = {0};
    if (number == EACCES || number == EPERM)
        explain_refusal(kernel, number, attr, target, &why);
    else
        pt_buf_puts(&why, hint_for(number, attr));
    char place[32] = "";
    if (target->tid > 0)
        snprintf(place, sizeof place, " in task %d", target->tid);
    else if (target->cpu != PT_ANY)
        snprintf(place, sizeof place, " on CPU %d", target->cpu);
    struct pt_error *error =
        pt_fail_errno(number, "cannot count %.200s%s%s%s%s", event, place, why.len ? " (" : "",
                      pt_buf_text(&why), why.len ? ")" : "");
    pt_buf_deinit(&why);
    return error;
}
