/*
 * Instances that could share a group are sorted next to each other, as a set. A set of software
 * events is a group. So is a set of hardware events, if it would be scheduled. If not, it is cut
 * between its bundles. A bundle is the events that metrics divide by each other, or a lone event.
 */
#include "lib/pmu/groups.h"

#include "lib/linux/small_file.h"
#include "lib/pmu/open.h"
#include "lib/pmu/ratios.h"

#include <errno.h>
#include <string.h>

enum {
    MOST_MEMBERS = 1000, /* the kernel limits a read to 16 KiB */
};

/* The order within a group. */
enum rank {
    SLOTS,
    READ_FROM_SLOTS,
    OTHER
};

struct member {
    struct pt_instance instance;
    /* Its set. */
    const char *pmu; /* NULL for the software events */
    uint64_t group;  /* as asked for; 0 for none */
    size_t cpu_count;
    bool strict; /* the set may not be cut */
    /* Its place there. */
    size_t bundle; /* the same for all, until the set is found not to fit */
    enum rank rank;
    size_t position;
    struct pt_ratio ratio;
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
    struct member member = {*instance, .rank = OTHER, .position = position};
    if (!owner)
        return member;
    member.pmu = owner->pmu;
    member.cpu_count = owner->cpus.len;
    member.group = listed(list, owner)->asked_group;
    member.strict = member.group && !listed(list, owner)->weak;
    if (!member.group && (owner->attr.pinned || owner->attr.exclusive))
        member.group = (uint64_t)(owner->event + 1) << 32;
    member.ratio = pt_ratio_of(list, instance);
    member.rank = is_slots(instance) ? SLOTS : instance->needs_slots ? READ_FROM_SLOTS : OTHER;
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
    order = order ? order : ORDER(a->bundle, b->bundle);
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
    return fd != -EINVAL && fd != -ENOSPC;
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

/* How many of the first members fit in one group: at least 1. */
static struct pt_error *count_fitting(struct trial *trial, const struct member *members,
                                      size_t count, size_t *fitting)
{
    end_trial(trial);
    for (*fitting = 0; *fitting < count; ++*fitting) {
        bool fits;
        PT_TRY(try_adding(trial, &members[*fitting].instance, &fits));
        if (!fits)
            break;
    }
    return NULL;
}

/* Intel's top-down events are read from "slots", and take no counters of their own. */
static size_t counters_of(const struct member *members, size_t count)
{
    size_t counters = 0;
    for (size_t i = 0; i < count; i++)
        counters += !members[i].instance.needs_slots;
    return counters;
}

static bool belong_together(const struct member *a, const struct member *b)
{
    if (a->rank < OTHER || b->rank < OTHER)
        return a->rank < OTHER && b->rank < OTHER;
    return a->ratio.key && a->ratio.key == b->ratio.key;
}

/* A bundle sheds its minor events, the last first, while it has more than `most`. */
static void sort_into_bundles(struct member *set, size_t count, size_t most)
{
    for (size_t i = count; i--;) {
        size_t size = 0;
        for (size_t k = 0; set[i].ratio.minor && k < count; k++)
            size += belong_together(&set[i], &set[k]);
        set[i].ratio.key = size > most ? 0 : set[i].ratio.key;
    }
    for (size_t i = 0; i < count; i++) {
        size_t first = 0;
        while (first < i && !belong_together(&set[first], &set[i]))
            first++;
        set[i].bundle = first;
    }
    qsort(set, count, sizeof *set, compare_members);
}

/* Each group takes as many whole bundles as fit, or just one. A bundle that is too large is cut. */
static struct pt_error *cut(struct trial *trial, struct member *set, size_t count, bool one_bundle)
{
    for (size_t first = 0, size; first < count; first += size) {
        struct member *group = set + first;
        size_t most = 1;
        while (first + most < count && (!one_bundle || group[most].bundle == group->bundle))
            most++;
        PT_TRY(count_fitting(trial, group, most, &size));
        if (size < most && group[size].bundle != group->bundle)
            while (group[size - 1].bundle == group[size].bundle)
                size--;
        for (size_t i = 0; i < size; i++)
            group[i].instance.leads = i == 0;
    }
    return NULL;
}

/*
 * The kernel runs as many groups at once as fit, and moves on by one group at each tick. With a few
 * events too many, small groups keep the counters busy, where two large ones would each run half of
 * the time. With many, full groups waste little, and their turns come round sooner.
 */
static struct pt_error *split_hardware(struct trial *trial, struct member *set, size_t count)
{
    size_t fitting;
    PT_TRY(count_fitting(trial, set, count, &fitting));
    if (fitting == count)
        return NULL;
    if (set->strict)
        return too_large(trial, set, fitting);
    size_t room = counters_of(set, fitting);
    bool small_groups = counters_of(set, count) < 2 * room;
    /* A small group leaves room for a pair to run beside it. */
    sort_into_bundles(set, count, small_groups ? PT_MAX(room, 4) - 2 : room);
    return cut(trial, set, count, small_groups);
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
    /* Arm's driver leaves a disabled leader out of its check, unless that waits for an exec. */
    trial.target.enable_on_exec = true;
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
