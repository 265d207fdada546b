/*
 * Instances that could share a group are sorted next to each other, as a set. A set of software
 * events is a group. A set of hardware events is cut wherever the next would not be scheduled.
 */
#include "lib/pmu/groups.h"

#include "lib/linux/small_file.h"
#include "lib/pmu/open.h"

#include <errno.h>
#include <string.h>

enum {
    MOST_MEMBERS = 1000, /* the kernel limits a read to 16 KiB */
};

struct member {
    struct pt_instance instance;
    /* Its set. */
    const char *pmu; /* NULL for the software events */
    uint64_t group;  /* as asked for; 0 for none */
    size_t cpu_count;
    bool strict; /* the set may not be cut */
    /* Its place there. */
    int rank;
    size_t position;
};

static const struct pt_listed_event *listed(const struct pt_event_list *list,
                                            const struct pt_instance *instance)
{
    return &list->events.at[instance->event];
}

static bool is_slots(const struct pt_instance *instance)
{
    return instance->attr.type == PERF_TYPE_RAW && instance->attr.config == PT_SLOTS_CONFIG;
}

const struct pt_instance *pt_slots_for(const struct pt_event_list *list,
                                       const struct pt_instance *instance)
{
    const struct pt_instance *found = NULL;
    PT_EACH (other, &list->instances) {
        if (!is_slots(other) || other->attr.exclude_user != instance->attr.exclude_user ||
            other->attr.exclude_kernel != instance->attr.exclude_kernel)
            continue;
        if (!found || listed(list, other)->asked_group == listed(list, instance)->asked_group)
            found = other;
    }
    return found;
}

/*
 * The instance whose set this one belongs to; NULL for that of the software events. These join a
 * hardware group only if the user insists, and not if they would then miss CPUs.
 */
static const struct pt_instance *find_set_owner(const struct pt_event_list *list,
                                                const struct pt_instance *instance)
{
    const struct pt_listed_event *event = listed(list, instance);
    if (instance->needs_slots && pt_slots_for(list, instance))
        return pt_slots_for(list, instance);
    if (!instance->software)
        return instance;
    if (event->asked_group && !event->weak)
        PT_EACH (other, &list->instances)
            if (!other->software && !other->cpus.len &&
                listed(list, other)->asked_group == event->asked_group)
                return other;
    return NULL;
}

static struct member make_member(const struct pt_event_list *list, size_t position)
{
    const struct pt_instance *instance = &list->instances.at[position];
    const struct pt_instance *owner = find_set_owner(list, instance);
    struct member member = {*instance, .rank = 2, .position = position};
    if (!owner)
        return member;
    member.pmu = owner->pmu;
    member.cpu_count = owner->cpus.len;
    member.group = listed(list, owner)->asked_group;
    member.strict = member.group && !listed(list, owner)->weak;
    if (!member.group && (owner->attr.pinned || owner->attr.exclusive))
        member.group = (uint64_t)(owner->event + 1) << 32;
    member.rank = is_slots(instance) ? 0 : instance->needs_slots ? 1 : 2;
    return member;
}

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_sets(const struct member *a, const struct member *b)
{
    int order = a->pmu && b->pmu ? strcmp(a->pmu, b->pmu) : ORDER(!b->pmu, !a->pmu);
    order = order ? order : ORDER(a->group, b->group);
    return order ? order : ORDER(a->cpu_count, b->cpu_count);
}

static int compare_members(const void *first, const void *second)
{
    const struct member *a = first, *b = second;
    int order = compare_sets(a, b);
    order = order ? order : ORDER(a->rank, b->rank);
    return order ? order : ORDER(a->position, b->position);
}

/*
 * A group on trial. Opening checks it only against an empty PMU, though a watchdog may hold a
 * counter for good. So its leader is pinned: if it cannot run at once, it then reads as empty.
 */
struct trial {
    struct pt_event_list *list;
    struct pt_target target;
    size_t count;
    int fds[MOST_MEMBERS];
    uint64_t words[3 + MOST_MEMBERS];
};

static void end_trial(struct trial *trial)
{
    while (trial->count)
        trial->list->kernel->close(trial->list->kernel, trial->fds[--trial->count]);
}

static bool runs(struct trial *trial)
{
    struct pt_kernel *kernel = trial->list->kernel;
    kernel->ioctl(kernel, trial->fds[0], PERF_EVENT_IOC_ENABLE, 0);
    ssize_t got = kernel->read(kernel, trial->fds[0], trial->words, sizeof trial->words);
    kernel->ioctl(kernel, trial->fds[0], PERF_EVENT_IOC_DISABLE, 0);
    return got > 0;
}

/* We may be on another type of core, where the group is not even tried: so leave a counter. */
static bool leaves_room(const struct trial *trial, const struct pt_instance *instance)
{
    struct pt_kernel *kernel = trial->list->kernel;
    int64_t watchdog;
    if (!instance->hybrid || trial->target.cpu != PT_ANY ||
        !pt_read_int(&watchdog, "%s/sys/kernel/nmi_watchdog", kernel->procfs) || !watchdog)
        return true;
    struct perf_event_attr cycles = PT_ATTR_DUMMY;
    bool generic =
        instance->attr.type == PERF_TYPE_HARDWARE || instance->attr.type == PERF_TYPE_HW_CACHE;
    cycles.type = PERF_TYPE_HARDWARE;
    cycles.config = (generic ? instance->attr.config >> 32 : instance->attr.type) << 32 |
                    PERF_COUNT_HW_CPU_CYCLES;
    int fd = pt_open(kernel, cycles, &trial->target, trial->fds[0]);
    if (fd >= 0)
        kernel->close(kernel, fd);
    return fd >= 0;
}

static struct pt_error *try_adding(struct trial *trial, const struct pt_instance *instance,
                                   bool *fits)
{
    struct pt_kernel *kernel = trial->list->kernel;
    *fits = false;
    if (trial->count == MOST_MEMBERS)
        return NULL;
    struct perf_event_attr attr = instance->attr;
    attr.pinned = 1;
    attr.exclusive = 0;
    int fd = pt_open(kernel, attr, &trial->target, trial->count ? trial->fds[0] : -1);
    if (fd < 0 && trial->count && (pt_means_unsupported(-fd) || fd == -ENOSPC))
        return NULL;
    if (fd < 0)
        return pt_open_error(kernel, -fd, listed(trial->list, instance)->event.name, &attr,
                             &trial->target);
    trial->fds[trial->count++] = fd;
    *fits = trial->count == 1 || (runs(trial) && leaves_room(trial, instance));
    return NULL;
}

static struct pt_error *too_large(const struct trial *trial, const struct member *set, size_t index)
{
    return pt_fail(PT_ERROR_UNSUPPORTED,
                   "the group of %.200s would never be counted: %.200s does not fit beside the %zu "
                   "before it\nSplit the group there, or write {...}:W to have it split for you",
                   listed(trial->list, &set->instance)->event.name,
                   listed(trial->list, &set[index].instance)->event.name, index);
}

static struct pt_error *split_hardware(struct trial *trial, struct member *set, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        bool fits;
        PT_TRY(try_adding(trial, &set[i].instance, &fits));
        if (fits)
            continue;
        if (set->strict)
            return too_large(trial, set, i);
        end_trial(trial);
        set[i].instance.leads = true;
        PT_TRY(try_adding(trial, &set[i].instance, &fits));
    }
    return NULL;
}

static struct pt_error *split_set(struct pt_event_list *list, const struct pt_target *typical,
                                  struct member *set, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        set[i].instance.leads = i % MOST_MEMBERS == 0;
        /* Only a leader can be pinned; what is never multiplexed need not be. */
        set->instance.attr.pinned =
            set->pmu && (set->instance.attr.pinned || set[i].instance.attr.pinned);
    }
    if (!set->pmu || count == 1)
        return NULL;
    struct trial trial = {list, .target = pt_trial_target(&set->instance, typical)};
    struct pt_error *error = split_hardware(&trial, set, count);
    end_trial(&trial);
    return error;
}

static void number_groups(struct pt_event_list *list)
{
    uint32_t number = 0;
    const struct pt_instance *end = list->instances.at + list->instances.len;
    PT_EACH (instance, &list->instances) {
        struct pt_event *event = &list->events.at[instance->event].event;
        if (instance->leads && (instance + 1 == end || instance[1].leads))
            continue;
        number += instance->leads;
        event->group = event->group ? event->group : number;
    }
}

struct pt_error *pt_assign_groups(struct pt_event_list *list, const struct pt_target *typical)
{
    size_t count = list->instances.len;
    if (!count)
        return NULL;
    struct member *members = calloc(count, sizeof *members);
    if (!members)
        return pt_fail_memory();
    for (size_t i = 0; i < count; i++)
        members[i] = make_member(list, i);
    qsort(members, count, sizeof *members, compare_members);
    struct pt_error *error = NULL;
    for (size_t first = 0, end = 0; !error && first < count; first = end) {
        while (end < count && !compare_sets(&members[first], &members[end]))
            end++;
        error = split_set(list, typical, members + first, end - first);
    }
    for (size_t i = 0; i < count; i++)
        list->instances.at[i] = members[i].instance;
    free(members);
    number_groups(list);
    return error;
}
