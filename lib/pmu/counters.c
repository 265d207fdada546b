#include "lib/pmu/counters.h"

#include "lib/base/parse.h"
#include "lib/model/snapshot.h"
#include "lib/pmu/filter.h"
#include "lib/pmu/open.h"

#include <errno.h>
#include <string.h>

enum {
    HEAD_WORDS = sizeof(struct pt_group_head) / sizeof(uint64_t),
    MOST_SAMPLERS = 2,
    /* A group cannot be read while a task that inherits it is being created or is exiting. */
    MOST_OPENINGS = 8,
    MOST_READS = 100,
    READ_PAUSE_NS = 50000,
    /* So little time without a running group is not taken for waiting, which lasts for ticks. */
    SLACK_NS = 10000,
    SLACK_ONE_IN = 1000,
};

struct counter {
    int fd;
    uint32_t instance;
    struct pt_reading last;
};

struct group {
    size_t first, count; /* in `list` */
    int leader;          /* its descriptor */
    bool clock_leads;    /* and not the first counter */
    uint32_t core_time;  /* an index in `core_times`, or PT_NONE */
    bool always_runs;    /* wherever it can */
    bool uncontended;    /* it is expected to, and is its type of core's only group */
    bool behind;
    uint64_t waited_ns;          /* for a counter, during the core time */
    uint64_t task_ns;            /* the kernel's enabled time */
    int samplers[MOST_SAMPLERS]; /* the oldest first */
    size_t sampler_count;
    uint64_t sampled, oldest_sampled;
};

/*
 * A task's event is enabled wherever the task runs, even where it cannot count. The time in which
 * it could is the running time of a dummy event on each of those CPUs: the task's core time there.
 */
struct core_time {
    const char *pmu;
    size_t first, count; /* in `clocks` */
    uint64_t ns;
    bool known;
};

/*
 * Uncontended groups need no core times, because each one's running time is its core time. This
 * holds for as long as those add up to the task's time.
 */
struct contention {
    uint64_t task_ns, missing_ns; /* that are dealt with */
    bool found;
};

struct pt_counters {
    const struct pt_event_list *events;
    struct pt_kernel *kernel;
    PT_VEC(struct counter) list;
    PT_VEC(struct group) groups;
    PT_VEC(struct core_time) core_times;
    pt_ints clocks;
    struct contention contention;
    PT_VEC(uint64_t) words;
};

/* How many CPUs the core time of this instance has; 0 if its own times are right. */
static size_t core_time_size(const struct pt_event_list *list, const struct pt_instance *instance,
                             const struct pt_target *target)
{
    if (target->tid == PT_ANY || target->adjust || target->uncontended || instance->software ||
        list->events.at[instance->event].event.flags & PT_EVENT_NEVER_SCALE)
        return 0;
    return target->cpu != PT_ANY ? 1 : instance->cpus.len;
}

/* Whether a group that starts with this instance is led by a clock instead. */
static bool takes_clock(const struct pt_instance *instance, const struct pt_target *target)
{
    return target->clock_leads && instance->software && !instance->attr.pinned &&
           !instance->attr.exclusive;
}

size_t pt_counters_descriptors(const struct pt_event_list *list, const struct pt_target *target)
{
    size_t count = 0;
    const char *timed = NULL;
    bool leads = true;
    PT_EACH (instance, &list->instances) {
        leads |= instance->leads;
        if (!pt_instance_applies(instance, target))
            continue;
        count += (leads && target->sampler) + (leads && takes_clock(instance, target));
        leads = false;
        size_t clocks = core_time_size(list, instance, target);
        count += 1 + (timed == instance->pmu ? 0 : clocks);
        timed = clocks ? instance->pmu : timed;
    }
    return count;
}

struct pt_error *pt_event_list_uncore_cpus(const struct pt_event_list *list, pt_ints *cpus)
{
    struct pt_buf text = {0};
    struct pt_error *error = NULL;
    PT_EACH (instance, &list->instances) {
        if (error || !instance->uncore)
            continue;
        text.len = 0;
        pt_print_list(&text, &instance->cpus);
        error = pt_buf_check(&text);
        error = error ? error : pt_parse_list(pt_buf_text(&text), cpus);
    }
    pt_buf_deinit(&text);
    return error;
}

int pt_counters_add_sampler(struct pt_counters *counters, size_t index, struct perf_event_attr attr,
                            const struct pt_target *target)
{
    struct group *group = &counters->groups.at[index];
    if (group->sampler_count == MOST_SAMPLERS)
        return -ENOSPC;
    int fd = pt_open(counters->kernel, attr, target, group->leader);
    if (fd >= 0)
        group->samplers[group->sampler_count++] = fd;
    return fd;
}

void pt_counters_keep_samplers(struct pt_counters *counters, size_t index, size_t count)
{
    struct group *group = &counters->groups.at[index];
    for (; group->sampler_count > count; group->sampler_count--) {
        counters->kernel->close(counters->kernel, group->samplers[0]);
        group->samplers[0] = group->samplers[1];
    }
}

static void close_all(struct pt_counters *counters)
{
    struct pt_kernel *kernel = counters->kernel;
    while (counters->clocks.len)
        kernel->close(kernel, counters->clocks.at[--counters->clocks.len]);
    /* Members go first: without their leader, each would begin to count by itself. */
    for (size_t i = 0; i < counters->groups.len; i++)
        pt_counters_keep_samplers(counters, i, 0);
    while (counters->list.len)
        kernel->close(kernel, counters->list.at[--counters->list.len].fd);
    PT_EACH (group, &counters->groups)
        if (group->clock_leads)
            kernel->close(kernel, group->leader);
    counters->groups.len = counters->core_times.len = 0;
}

static struct pt_error *refused(const struct pt_counters *counters, int fd,
                                const struct pt_instance *instance, const struct pt_target *target)
{
    return pt_open_error(counters->kernel, -fd,
                         counters->events->events.at[instance->event].event.name, &instance->attr,
                         target);
}

/* Sets `leader` if that is a clock. */
static struct pt_error *begin_group(struct pt_counters *counters, const struct pt_instance *first,
                                    const struct pt_target *target, int *leader)
{
    PT_TRY(pt_vec_push(&counters->groups, (struct group){counters->list.len, .core_time = PT_NONE,
                                                         .always_runs = true}));
    if (!takes_clock(first, target))
        return NULL;
    const struct perf_event_attr clock = {.type = PERF_TYPE_SOFTWARE,
                                          .config = PERF_COUNT_SW_CPU_CLOCK};
    *leader = pt_open(counters->kernel, clock, target, -1);
    struct group *group = &counters->groups.at[counters->groups.len - 1];
    group->leader = *leader;
    group->clock_leads = *leader >= 0;
    return *leader < 0 ? refused(counters, *leader, first, target) : NULL;
}

static struct pt_error *open_groups(struct pt_counters *counters, const struct pt_target *target,
                                    bool ungrouped)
{
    const struct pt_event_list *events = counters->events;
    int leader = -1;
    PT_EACH (instance, &events->instances) {
        if (instance->leads || (ungrouped && instance->software))
            leader = -1;
        if (!pt_instance_applies(instance, target))
            continue;
        if (leader < 0)
            PT_TRY(begin_group(counters, instance, target, &leader));
        PT_TRY(pt_vec_reserve(&counters->list, counters->list.len + 1));
        int fd = pt_open(counters->kernel, instance->attr, target, leader);
        if (fd < 0)
            return refused(counters, fd, instance, target);
        leader = leader < 0 ? fd : leader;
        counters->list.at[counters->list.len++] =
            (struct counter){fd, .instance = (uint32_t)(instance - events->instances.at)};
        PT_TRY(pt_filter_apply(events, instance, fd));
        struct group *group = &counters->groups.at[counters->groups.len - 1];
        group->leader = leader;
        group->count++;
        group->always_runs &= instance->software;
        group->uncontended |= target->uncontended && instance->hybrid;
    }
    return pt_vec_resize(&counters->words, HEAD_WORDS + counters->list.len + 1 + MOST_SAMPLERS);
}

static struct pt_error *open_samplers(struct pt_counters *counters, const struct pt_target *target)
{
    for (size_t i = 0; i < counters->groups.len; i++) {
        const struct counter *leader = &counters->list.at[counters->groups.at[i].first];
        int fd = pt_counters_add_sampler(counters, i, *target->sampler, target);
        if (fd < 0)
            return refused(counters, fd, &counters->events->instances.at[leader->instance], target);
    }
    return NULL;
}

/* The groups of a PMU are next to each other, and share a core time. */
static struct pt_error *open_core_time(struct pt_counters *counters,
                                       const struct pt_instance *instance,
                                       const struct pt_target *target, size_t size)
{
    if (counters->core_times.len &&
        counters->core_times.at[counters->core_times.len - 1].pmu == instance->pmu)
        return NULL;
    PT_TRY(pt_vec_push(&counters->core_times,
                       (struct core_time){instance->pmu, counters->clocks.len, .count = size}));
    PT_TRY(pt_vec_reserve(&counters->clocks, counters->clocks.len + size));
    for (size_t i = 0; i < size; i++) {
        struct pt_target there = *target;
        there.cpu = target->cpu != PT_ANY ? target->cpu : instance->cpus.at[i];
        int fd = pt_open(counters->kernel, PT_ATTR_DUMMY, &there, -1);
        if (fd < 0)
            return refused(counters, fd, instance, target);
        counters->clocks.at[counters->clocks.len++] = fd;
    }
    return NULL;
}

static struct pt_error *open_core_times(struct pt_counters *counters,
                                        const struct pt_target *target)
{
    PT_EACH (group, &counters->groups)
        for (size_t i = group->first; i < group->first + group->count; i++) {
            const struct pt_instance *instance =
                &counters->events->instances.at[counters->list.at[i].instance];
            size_t size = core_time_size(counters->events, instance, target);
            if (!size)
                continue;
            PT_TRY(open_core_time(counters, instance, target, size));
            group->core_time = (uint32_t)counters->core_times.len - 1;
        }
    return NULL;
}

static ssize_t read_words(struct pt_counters *counters, int fd)
{
    return counters->kernel->read(counters->kernel, fd, counters->words.at,
                                  counters->words.len * sizeof *counters->words.at);
}

/* A task that is born while a group is being opened inherits only part of it. */
static bool is_partly_inherited(struct pt_counters *counters)
{
    PT_EACH (group, &counters->groups)
        if (group->count > 1 && read_words(counters, group->leader) == -ECHILD)
            return true;
    return false;
}

/*
 * A member is refused if its leader's context has moved to a new task (EINVAL), or the task that
 * had it has exited (ENODEV).
 */
static bool is_transient(const struct pt_error *error, const struct pt_target *target,
                         bool may_fork)
{
    int number = pt_error_errno(error);
    return (number == EINVAL && may_fork) || (number == ENODEV && target->tid != PT_ANY);
}

static struct pt_error *open_all(struct pt_counters *counters, const struct pt_target *target)
{
    bool may_fork = target->inherit && target->tid != PT_ANY && !target->enable_on_exec;
    for (int opening = 1;; opening++) {
        bool last = opening == MOST_OPENINGS;
        struct pt_error *error = open_groups(counters, target, may_fork && last);
        bool again = error ? is_transient(error, target, may_fork)
                           : may_fork && !target->adjust && !last && is_partly_inherited(counters);
        if (last || !again)
            return error ? error : open_core_times(counters, target);
        pt_error_destroy(error);
        close_all(counters);
    }
}

struct pt_error *pt_counters_open(const struct pt_event_list *list, const struct pt_target *target,
                                  struct pt_counters **result)
{
    struct pt_counters *counters = calloc(1, sizeof *counters);
    if (!counters)
        return pt_fail_memory();
    counters->events = list;
    counters->kernel = list->kernel;
    struct pt_error *error = open_all(counters, target);
    if (!error && target->sampler)
        error = open_samplers(counters, target);
    if (error)
        pt_counters_close(counters);
    else
        *result = counters;
    return error;
}

void pt_counters_close(struct pt_counters *counters)
{
    if (!counters)
        return;
    close_all(counters);
    pt_vec_deinit(&counters->list);
    pt_vec_deinit(&counters->groups);
    pt_vec_deinit(&counters->core_times);
    pt_vec_deinit(&counters->clocks);
    pt_vec_deinit(&counters->words);
    free(counters);
}

size_t pt_counters_count(const struct pt_counters *counters)
{
    return counters->list.len;
}

uint32_t pt_counters_instance(const struct pt_counters *counters, size_t index)
{
    return counters->list.at[index].instance;
}

uint32_t pt_counters_event(const struct pt_counters *counters, size_t index)
{
    return counters->events->instances.at[pt_counters_instance(counters, index)].event;
}

int pt_counters_fd(const struct pt_counters *counters, size_t index)
{
    return counters->list.at[index].fd;
}

size_t pt_counters_groups(const struct pt_counters *counters)
{
    return counters->groups.len;
}

struct pt_counter_group pt_counters_group(const struct pt_counters *counters, size_t index)
{
    const struct group *group = &counters->groups.at[index];
    int sampler = group->sampler_count ? group->samplers[group->sampler_count - 1] : -1;
    return (struct pt_counter_group){group->first,       group->count,         group->always_runs,
                                     group->clock_leads, group->leader,        sampler,
                                     group->sampled,     group->oldest_sampled};
}

static struct pt_error *set_enabled(struct pt_kernel *kernel, int fd, bool on)
{
    int status = kernel->ioctl(kernel, fd, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
    return status < 0 ? pt_fail_errno(-status, "cannot turn the counters %s", on ? "on" : "off")
                      : NULL;
}

static const struct group *first_uncontended(const struct pt_counters *counters)
{
    PT_EACH (group, &counters->groups)
        if (group->uncontended)
            return group;
    return NULL;
}

/*
 * A core time starts after its groups and stops before them, so that it never looks like
 * multiplexing. So does the first uncontended group, which gives the task's time.
 */
struct pt_error *pt_counters_enable(struct pt_counters *counters, bool on)
{
    for (size_t i = 0; !on && i < counters->clocks.len; i++)
        PT_TRY(set_enabled(counters->kernel, counters->clocks.at[i], on));
    const struct group *first = first_uncontended(counters);
    if (first && !on)
        PT_TRY(set_enabled(counters->kernel, first->leader, on));
    PT_EACH (group, &counters->groups)
        if (group != first)
            PT_TRY(set_enabled(counters->kernel, group->leader, on));
    if (first && on)
        PT_TRY(set_enabled(counters->kernel, first->leader, on));
    for (size_t i = 0; on && i < counters->clocks.len; i++)
        PT_TRY(set_enabled(counters->kernel, counters->clocks.at[i], on));
    return NULL;
}

/* The values are left in `words`. 0, or a negative errno. */
static int read_group(struct pt_counters *counters, int fd, size_t members,
                      struct pt_group_head *head)
{
    struct pt_kernel *kernel = counters->kernel;
    ssize_t got = read_words(counters, fd);
    for (int reads = 1; (got == -ECHILD || got == -EINTR) && reads < MOST_READS; reads++) {
        kernel->wait(kernel, NULL, 0, kernel->now_ns(kernel) + READ_PAUSE_NS);
        got = read_words(counters, fd);
    }
    if (got != (ssize_t)(sizeof *head + members * sizeof(uint64_t)))
        return got < 0 ? (int)got : -ENODATA;
    memcpy(head, counters->words.at, sizeof *head);
    return 0;
}

static void read_core_time(struct pt_counters *counters, struct core_time *core_time)
{
    core_time->ns = 0;
    core_time->known = true;
    for (size_t i = core_time->first; core_time->known && i < core_time->first + core_time->count;
         i++) {
        struct pt_group_head head = {0};
        core_time->known = !read_group(counters, counters->clocks.at[i], 1, &head);
        core_time->ns += head.running;
    }
}

/* Sets the members' `last`, and returns their state. */
static uint8_t update(struct pt_counters *counters, struct group *group)
{
    struct counter *members = &counters->list.at[group->first];
    const struct core_time *core_time =
        group->core_time == PT_NONE ? NULL : &counters->core_times.at[group->core_time];
    struct pt_group_head head = {0};
    int status = read_group(counters, group->leader,
                            group->clock_leads + group->count + group->sampler_count, &head);
    if (status == -ECHILD) {
        group->behind = true;
        return PT_LOADED | PT_SHIFTED | PT_BEHIND;
    }
    if (status || (core_time && !core_time->known))
        return PT_INCOMPLETE;
    /* The core time was read first, so it is ahead only by time that was really spent waiting. */
    if (core_time && core_time->ns > head.running + group->waited_ns)
        group->waited_ns = core_time->ns - head.running;
    group->task_ns = head.enabled;
    if (core_time || group->always_runs || group->uncontended)
        head.enabled = head.running + group->waited_ns;
    const uint64_t *values = counters->words.at + HEAD_WORDS + group->clock_leads;
    for (size_t i = 0; i < group->count; i++)
        members[i].last = (struct pt_reading){values[i], head.enabled, head.running};
    group->oldest_sampled = values[group->count];
    group->sampled = values[group->count + group->sampler_count - 1];
    bool was_behind = group->behind;
    group->behind = false;
    return PT_LOADED | (was_behind ? PT_SHIFTED : 0);
}

/*
 * Whether more of the task's time is missing from the running times than at the last look. It is
 * taken from the group that was read first, so the delay between reads never looks like waiting.
 */
static bool find_contention(struct pt_counters *counters, const uint8_t *states)
{
    const struct group *first = first_uncontended(counters);
    if (!first)
        return false;
    uint64_t running_ns = 0;
    PT_EACH (group, &counters->groups) {
        /* The caller may read again at once, and would then lose the finding. */
        if (!(states[group->first] & PT_LOADED) || group->behind)
            return false;
        running_ns += group->uncontended ? counters->list.at[group->first].last.running : 0;
    }
    struct contention *known = &counters->contention;
    uint64_t missing_ns = first->task_ns - PT_MIN(running_ns, first->task_ns);
    uint64_t excused_ns = known->missing_ns + (first->task_ns - known->task_ns) / SLACK_ONE_IN;
    bool found = missing_ns > excused_ns + SLACK_NS;
    known->task_ns = first->task_ns;
    known->missing_ns =
        PT_MAX(known->missing_ns, found ? missing_ns : PT_MIN(missing_ns, excused_ns));
    known->found |= found;
    return found;
}

bool pt_counters_were_contended(const struct pt_counters *counters)
{
    return counters->contention.found;
}

void pt_counters_read(struct pt_counters *counters, struct pt_reading *readings, uint8_t *states)
{
    PT_EACH (core_time, &counters->core_times)
        read_core_time(counters, core_time);
    PT_EACH (group, &counters->groups) {
        uint8_t state = update(counters, group);
        for (size_t i = group->first; i < group->first + group->count; i++) {
            readings[i] = counters->list.at[i].last;
            states[i] = state;
        }
    }
    if (!find_contention(counters, states))
        return;
    PT_EACH (group, &counters->groups)
        for (size_t i = group->first; group->uncontended && i < group->first + group->count; i++)
            states[i] |= PT_INCOMPLETE;
}
