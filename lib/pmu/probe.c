/*
 * Tries each event once before counting begins, to find out what the kernel accepts. After a
 * refusal it asks for less, such as user space only, and tries again. Events that still fail as
 * unsupported are marked so, and the user is warned wherever the result is less than was asked for.
 */
#include "lib/linux/small_file.h"
#include "lib/model/names.h"
#include "lib/pmu/arm_generic.h"
#include "lib/pmu/attr_flags.h"
#include "lib/pmu/filter.h"
#include "lib/pmu/groups.h"
#include "lib/pmu/open.h"
#include "lib/pmu/sysfs.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum {
    MOST_NAMED_BYTES = 300 /* of the events that a warning lists */
};

struct finding {
    uint32_t asked; /* instances */
    bool user_only;
};

struct probe {
    struct pt_event_list *list;
    const struct pt_target *typical;
    const struct pt_log *log;
    PT_VEC(struct finding) findings; /* for each event */
    struct pt_buf unsupported, silent;
    bool fell_back;
};

static void add_name(struct pt_buf *names, const char *name)
{
    if (names->len > MOST_NAMED_BYTES)
        return;
    pt_buf_printf(names, "%s%.200s", names->len ? ", " : "", name);
    if (names->len > MOST_NAMED_BYTES)
        pt_buf_puts(names, ", ...");
}

static struct pt_error *add_slots(struct pt_event_list *list)
{
    for (size_t i = 0; i < list->instances.len; i++) {
        const struct pt_instance *instance = &list->instances.at[i];
        if (!instance->needs_slots || pt_slots_for(list, instance))
            continue;
        static const char *const texts[] = {"slots", "slots:k", "slots:u", "slots:h"};
        PT_TRY(pt_event_list_imply(
            list, texts[instance->attr.exclude_user + 2 * instance->attr.exclude_kernel]));
    }
    return NULL;
}

static int open_alone(const struct probe *probe, const struct pt_instance *instance,
                      const struct pt_target *target)
{
    struct pt_kernel *kernel = probe->list->kernel;
    if (!instance->needs_slots)
        return pt_open(kernel, instance->attr, target, -1);
    struct perf_event_attr slots = instance->attr;
    slots.config = PT_SLOTS_CONFIG;
    int leader = pt_open(kernel, slots, target, -1);
    if (leader < 0)
        return leader;
    int fd = pt_open(kernel, instance->attr, target, leader);
    kernel->close(kernel, leader);
    return fd;
}

/* Changes something that may have caused the failure. False if there is nothing left to try. */
static bool relax_request(struct probe *probe, struct pt_instance *instance, int number)
{
    struct pt_event_list *list = probe->list;
    struct perf_event_attr *attr = &instance->attr;
    bool may_narrow =
        !list->no_fallback && !list->events.at[instance->event].levels_given && !instance->uncore;
    if ((number == EACCES || number == EPERM) && may_narrow && !attr->exclude_kernel) {
        attr->exclude_kernel = attr->exclude_hv = 1;
        probe->findings.at[instance->event].user_only = true;
    } else if (pt_means_unsupported(number) && attr->precise_ip) {
        attr->precise_ip = 0; /* it concerns samples, and x86 refuses it without them */
    } else if (number == EOPNOTSUPP && !attr->exclude_guest && !attr->exclude_host) {
        attr->exclude_guest = 1; /* Apple's PMU cannot count guests */
    } else if (number == EMFILE && list->held.len) {
        while (list->held.len)
            list->kernel->close(list->kernel, list->held.at[--list->held.len]);
    } else {
        return false;
    }
    return true;
}

static int open_relaxing(struct probe *probe, struct pt_instance *instance,
                         const struct pt_target *target)
{
    int fd;
    do
        fd = open_alone(probe, instance, target);
    while (fd < 0 && relax_request(probe, instance, -fd));
    return fd;
}

/* Closing a tracepoint's last user takes tens of milliseconds, so it is not done twice. */
static struct pt_error *close_or_hold(struct pt_event_list *list,
                                      const struct pt_instance *instance, int fd)
{
    bool keep = instance->attr.type == PERF_TYPE_TRACEPOINT;
    struct pt_error *error = keep ? pt_vec_push(&list->held, fd) : NULL;
    if (!keep || error)
        list->kernel->close(list->kernel, fd);
    return error;
}

static struct pt_error *try_instance(struct probe *probe, struct pt_instance *instance, bool *works)
{
    struct pt_event_list *list = probe->list;
    struct pt_listed_event *listed = &list->events.at[instance->event];
    const struct pt_target target = pt_trial_target(instance, probe->typical);
    const struct perf_event_attr asked = instance->attr;
    int fd = open_relaxing(probe, instance, &target);
    bool replaced = false;
    if (fd == -ENOENT && instance->hybrid)
        PT_TRY(pt_arm_generic_replace(list, instance, &replaced));
    if (replaced)
        fd = open_relaxing(probe, instance, &target);
    *works = fd >= 0;
    if (*works) {
        struct pt_error *error = pt_filter_apply(list, instance, fd);
        return pt_error_first(error, close_or_hold(list, instance, fd));
    }
    if (!pt_means_unsupported(-fd) && !(fd == -ENODEV && target.cpu == PT_ANY))
        return pt_open_error(list->kernel, -fd, listed->event.name, &instance->attr, &target);
    /* Such as msr/tsc/, which cannot leave out the kernel. */
    if (fd == -EINVAL && instance->software && probe->findings.at[instance->event].user_only) {
        struct pt_error *refusal =
            pt_open_error(list->kernel, EACCES, listed->event.name, &asked, &target);
        pt_warn(probe->log, "%s", pt_error_message(refusal));
        pt_error_destroy(refusal);
        listed->implied = true;
    }
    return NULL;
}

/* Without a clock for each CPU (see counters.c), time on other cores looks like multiplexing. */
static bool can_time(const struct probe *probe, const struct pt_instance *instance)
{
    if (!instance->hybrid || probe->typical->tid == PT_ANY)
        return true;
    struct pt_target target = PT_TARGET_SELF;
    target.cpu = instance->cpus.at[0];
    int fd = pt_open(probe->list->kernel, PT_ATTR_DUMMY, &target, -1);
    if (fd >= 0)
        probe->list->kernel->close(probe->list->kernel, fd);
    return fd >= 0 || !pt_means_unsupported(-fd);
}

/* Drops the instances that do not open. */
static struct pt_error *try_all(struct probe *probe)
{
    struct pt_event_list *list = probe->list;
    struct pt_error *error = NULL;
    size_t kept = 0;
    PT_EACH (instance, &list->instances) {
        struct pt_event *event = &list->events.at[instance->event].event;
        bool works = false;
        probe->findings.at[instance->event].asked++;
        error = error ? error : try_instance(probe, instance, &works);
        if (!works) {
            pt_vec_deinit(&instance->cpus);
            continue;
        }
        event->sources++;
        event->flags |= pt_attr_flags(&instance->attr);
        event->flags |= can_time(probe, instance) ? 0 : PT_EVENT_NEVER_SCALE;
        list->instances.at[kept++] = *instance;
    }
    list->instances.len = kept;
    return error;
}

/* System calls' tracepoints, and uprobes, are charged to user space; the kernel's others never. */
static bool only_in_kernel(const struct pt_event *event)
{
    if (event->type == PERF_TYPE_TRACEPOINT)
        return strncmp(event->name, "syscalls:", 9) != 0 && strncmp(event->name, "probe_", 6) != 0;
    return event->type == PERF_TYPE_SOFTWARE && (event->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
                                                 event->config == PERF_COUNT_SW_CPU_MIGRATIONS ||
                                                 event->config == PERF_COUNT_SW_CGROUP_SWITCHES);
}

static struct pt_error *add_modifier(struct pt_arena *arena, struct pt_event *event, char letter)
{
    struct pt_name parts;
    pt_name_split(event->name, &parts);
    bool follows = *parts.modifiers || strchr("/:", event->name[strlen(event->name) - 1]);
    const char *name = pt_arena_printf(arena, "%s%s%c", event->name, follows ? "" : ":", letter);
    event->name = name ? name : event->name;
    return name ? NULL : pt_fail_memory();
}

/* Uncore events cannot be limited to user space or the kernel, and keep their names. */
static struct pt_error *apply_level(struct pt_event_list *list)
{
    PT_EACH (instance, &list->instances) {
        if (instance->uncore || list->events.at[instance->event].levels_given)
            continue;
        instance->attr.exclude_user = list->level != 'u';
        instance->attr.exclude_kernel = list->level != 'k';
        instance->attr.exclude_hv = 1;
    }
    PT_EACH (instance, &list->instances) {
        struct pt_listed_event *listed = &list->events.at[instance->event];
        if (instance->uncore || listed->levels_given)
            continue;
        listed->levels_given = true;
        PT_TRY(add_modifier(&list->arena, &listed->event, list->level));
    }
    return NULL;
}

static bool is_hardware(const struct pt_event *event)
{
    return event->flags & PT_EVENT_HAS_ATTR &&
           (event->type == PERF_TYPE_HARDWARE || event->type == PERF_TYPE_HW_CACHE ||
            event->type == PERF_TYPE_RAW);
}

/* Some PMUs, such as IBM Z's, work without looking like a core's in sysfs. */
bool pt_event_list_lacks_pmu(const struct pt_event_list *list)
{
    bool asked = false;
    PT_EACH (listed, &list->events)
        asked |= is_hardware(&listed->event);
    if (!asked || list->sysfs->core_count)
        return false;
    struct perf_event_attr cycles = PT_ATTR_DUMMY;
    cycles.type = PERF_TYPE_HARDWARE;
    cycles.config = PERF_COUNT_HW_CPU_CYCLES;
    int fd = pt_open(list->kernel, cycles, &PT_TARGET_SELF, -1);
    if (fd >= 0)
        list->kernel->close(list->kernel, fd);
    return fd < 0 && (pt_means_unsupported(-fd) || fd == -ENODEV);
}

/* A PMU may well lack some of the default events, but it is a surprise if it takes none. */
static bool has_useless_pmu(const struct pt_event_list *list)
{
    PT_EACH (instance, &list->instances)
        if (!instance->software && !instance->uncore)
            return false;
    return list->sysfs->core_count;
}

static struct pt_error *finish_event(struct probe *probe, struct pt_listed_event *listed,
                                     struct finding finding)
{
    struct pt_event *event = &listed->event;
    if (finding.user_only)
        PT_TRY(add_modifier(&probe->list->arena, event, 'u'));
    if (finding.asked && !event->sources) {
        event->flags |= PT_EVENT_NOT_SUPPORTED;
        if (!listed->implied || (is_hardware(event) && has_useless_pmu(probe->list)))
            add_name(&probe->unsupported, event->name);
        return NULL;
    }
    if (event->sources < finding.asked)
        pt_warn(probe->log, "%s counts on only %u of its %u PMUs", event->name, event->sources,
                finding.asked);
    if (event->flags & PT_EVENT_NEVER_SCALE)
        pt_warn(probe->log, "%s will not be corrected for multiplexing", event->name);
    probe->fell_back |= finding.user_only;
    if (event->flags & PT_EVENT_NO_KERNEL && only_in_kernel(event))
        add_name(&probe->silent, event->name);
    return NULL;
}

static void give_warnings(struct probe *probe)
{
    if (probe->list->terse)
        return;
    int64_t level;
    char cause[64] = "counting in the kernel was refused";
    if (probe->fell_back &&
        pt_read_int(&level, "%s/sys/kernel/perf_event_paranoid", probe->list->kernel->procfs))
        snprintf(cause, sizeof cause, "perf_event_paranoid is %lld", (long long)level);
    if (probe->fell_back)
        pt_warn(probe->log,
                "counting user space only (:u), because %s. To count the kernel too:\n"
                "sudo sysctl kernel.perf_event_paranoid=1",
                cause);
    if (probe->silent.len)
        pt_warn(probe->log, "only the kernel causes %s, which will always read 0",
                pt_buf_text(&probe->silent));
    if (probe->unsupported.len)
        pt_warn(probe->log, "not supported on this machine: %s", pt_buf_text(&probe->unsupported));
}

static struct pt_error *run(struct probe *probe)
{
    struct pt_event_list *list = probe->list;
    if (list->level)
        PT_TRY(apply_level(list));
    list->core_type = NULL; /* a top-down event that names its own PMU needs slots there */
    PT_TRY(add_slots(list));
    PT_TRY(pt_vec_resize(&probe->findings, list->events.len));
    PT_TRY(try_all(probe));
    for (size_t i = 0; i < list->events.len; i++)
        PT_TRY(finish_event(probe, &list->events.at[i], probe->findings.at[i]));
    PT_TRY(pt_assign_groups(list, probe->typical));
    PT_TRY(pt_buf_check(&probe->silent));
    PT_TRY(pt_buf_check(&probe->unsupported));
    give_warnings(probe);
    return NULL;
}

struct pt_error *pt_event_list_probe(struct pt_event_list *list, const struct pt_target *target,
                                     const struct pt_log *log)
{
    struct probe probe = {list, target, .log = log};
    struct pt_error *error = run(&probe);
    pt_vec_deinit(&probe.findings);
    pt_buf_deinit(&probe.unsupported);
    pt_buf_deinit(&probe.silent);
    return error;
}
