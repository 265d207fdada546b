#include "lib/pmu/count_api.h"

#include "lib/model/names.h"
#include "lib/model/snapshot.h"
#include "lib/model/sum.h"
#include "lib/pmu/counters.h"

#include <errno.h>
#include <string.h>

struct cell {
    int cpu;
    struct pt_counters *counters;    /* NULL once closed */
    PT_VEC(struct pt_reading) taken; /* by the last delta */
};

struct pt_counter {
    struct pt_kernel real;
    struct pt_event_list list;
    /* For the first events of the list, which of the names it is. The probe may add another. */
    PT_VEC(uint32_t) member_of_event;
    size_t members;
    struct pt_keys pairs; /* of a CPU and a thread, numbered as `cells` */
    PT_VEC(struct cell) cells;
    PT_VEC(struct pt_reading) readings;
    PT_VEC(uint8_t) states;
};

/* The events that a caller has named. */
struct names {
    const char *const *at;
    size_t count;
    bool group;
};

/* One name makes several events only on a hybrid machine: one for each type of core. */
static bool is_one_event(const struct pt_event_list *list, size_t event, size_t instance)
{
    struct pt_name first, other;
    pt_name_split(list->events.at[event].event.name, &first);
    for (size_t i = event + 1; i < list->events.len; i++) {
        const struct pt_event *next = &list->events.at[i].event;
        pt_name_split(next->name, &other);
        if (strcmp(first.base, other.base) != 0 ||
            strcmp(next->pmu, list->events.at[i - 1].event.pmu) <= 0)
            return false;
    }
    return list->instances.len > instance &&
           (list->events.len == event + 1 || list->instances.at[instance].hybrid);
}

static struct pt_error *add_member(struct pt_counter *counter, const char *name, bool group)
{
    struct pt_event_list *list = &counter->list;
    size_t event = list->events.len, instance = list->instances.len;
    PT_TRY(pt_event_list_parse(list, name));
    if (!is_one_event(list, event, instance))
        return pt_fail(PT_ERROR_USAGE, "'%.200s' is not one event that the kernel counts", name);
    for (; event < list->events.len; event++) {
        PT_TRY(pt_vec_push(&counter->member_of_event, (uint32_t)counter->members));
        if (group) {
            list->events.at[event].asked_group = list->groups = 1;
            list->events.at[event].weak = false;
        }
    }
    counter->members++;
    return NULL;
}

static struct pt_error *prepare(struct pt_counter *counter, struct names names,
                                const struct pt_target *typical)
{
    struct pt_event_list *list = &counter->list;
    for (size_t i = 0; i < names.count; i++)
        PT_TRY(add_member(counter, names.at[i], names.group));
    PT_TRY(pt_event_list_probe(list, typical, NULL));
    PT_EACH (listed, &list->events)
        if (listed->event.flags & PT_EVENT_NOT_SUPPORTED)
            return pt_fail(PT_ERROR_UNSUPPORTED, "%.200s is not supported on this machine",
                           listed->event.name);
    PT_TRY(pt_vec_resize(&counter->readings, list->instances.len));
    return pt_vec_resize(&counter->states, list->instances.len);
}

static struct pt_error *add_cell(struct pt_counter *counter, const struct pt_target *target)
{
    const int pair[] = {target->cpu, target->tid};
    uint32_t number;
    PT_TRY(pt_keys_add(&counter->pairs, pair, sizeof pair, &number));
    if (number < counter->cells.len)
        return NULL;
    PT_TRY(pt_vec_push(&counter->cells, (struct cell){.cpu = target->cpu}));
    struct cell *cell = &counter->cells.at[number];
    PT_TRY(pt_counters_open(&counter->list, target, &cell->counters));
    return pt_vec_resize(&cell->taken, pt_counters_count(cell->counters));
}

static struct pt_error *open_cells(struct pt_counter *counter, struct names names, const int *cpus,
                                   size_t cpu_count, const int *threads, size_t thread_count,
                                   bool inherit)
{
    bool counts = false;
    for (size_t i = 0; i < PT_MAX(cpu_count, 1); i++)
        for (size_t k = 0; k < PT_MAX(thread_count, 1); k++) {
            const struct pt_target target = {.cpu = cpu_count ? cpus[i] : PT_ANY,
                                             .tid = thread_count ? threads[k] : PT_ANY,
                                             .cgroup_fd = PT_ANY,
                                             .inherit = inherit && thread_count};
            if ((cpu_count && target.cpu < 0) || (thread_count && target.tid < 0))
                return pt_fail(PT_ERROR_USAGE, "a CPU's or thread's number cannot be negative");
            if (!i && !k)
                PT_TRY(prepare(counter, names, &target));
            PT_TRY(add_cell(counter, &target));
            counts |= pt_counters_descriptors(&counter->list, &target) > 0;
        }
    return counts ? NULL
                  : pt_fail(PT_ERROR_UNSUPPORTED, "%.200s counts on none of these CPUs and threads",
                            *names.at);
}

static struct pt_error *create(struct pt_kernel *kernel, struct names names, const int *cpus,
                               size_t cpu_count, const int *threads, size_t thread_count,
                               unsigned flags, struct pt_counter **result)
{
    if (flags & ~(unsigned)PT_COUNTER_INHERIT)
        return pt_fail(PT_ERROR_USAGE, "unknown flags %#x", flags);
    if (!cpu_count && !thread_count)
        return pt_fail(PT_ERROR_USAGE, "a counter needs CPUs, threads or both");
    struct pt_counter *counter = calloc(1, sizeof *counter);
    if (!counter)
        return pt_fail_memory();
    counter->real = pt_kernel_real();
    counter->list.kernel = kernel ? kernel : &counter->real;
    counter->list.no_fallback = true;
    struct pt_error *error = open_cells(counter, names, cpus, cpu_count, threads, thread_count,
                                        flags & PT_COUNTER_INHERIT);
    if (error)
        pt_counter_destroy(counter);
    else
        *result = counter;
    return error;
}

struct pt_error *pt_counter_open_on(struct pt_kernel *kernel, const char *event, const int *cpus,
                                    size_t cpu_count, const int *threads, size_t thread_count,
                                    unsigned flags, struct pt_counter **counter)
{
    return create(kernel, (struct names){&event, 1}, cpus, cpu_count, threads, thread_count, flags,
                  counter);
}

struct pt_error *pt_counter_open_group_on(struct pt_kernel *kernel, const char *const *events,
                                          size_t event_count, const int *cpus, size_t cpu_count,
                                          const int *threads, size_t thread_count, unsigned flags,
                                          struct pt_counter **counter)
{
    if (!event_count)
        return pt_fail(PT_ERROR_USAGE, "a group needs an event");
    return create(kernel, (struct names){events, event_count, true}, cpus, cpu_count, threads,
                  thread_count, flags, counter);
}

struct pt_error *pt_counter_open_group(const char *const *events, size_t event_count,
                                       const int *cpus, size_t cpu_count, const int *threads,
                                       size_t thread_count, unsigned flags,
                                       struct pt_counter **counter)
{
    return pt_counter_open_group_on(NULL, events, event_count, cpus, cpu_count, threads,
                                    thread_count, flags, counter);
}

struct pt_error *pt_counter_open(const char *event, const int *cpus, size_t cpu_count,
                                 const int *threads, size_t thread_count, unsigned flags,
                                 struct pt_counter **counter)
{
    return pt_counter_open_on(NULL, event, cpus, cpu_count, threads, thread_count, flags, counter);
}

static struct pt_error *close_cell(struct cell *cell)
{
    pt_counters_close(cell->counters);
    cell->counters = NULL;
    pt_vec_deinit(&cell->taken);
    return NULL;
}

void pt_counter_destroy(struct pt_counter *counter)
{
    if (!counter)
        return;
    PT_EACH (cell, &counter->cells)
        close_cell(cell);
    pt_vec_deinit(&counter->cells);
    pt_vec_deinit(&counter->member_of_event);
    pt_vec_deinit(&counter->readings);
    pt_vec_deinit(&counter->states);
    pt_keys_deinit(&counter->pairs);
    pt_event_list_deinit(&counter->list);
    free(counter);
}

static struct pt_error *each_cell(struct pt_counter *counter, int cpu,
                                  struct pt_error *(*act)(struct cell *cell))
{
    bool found = false;
    PT_EACH (cell, &counter->cells)
        if (cell->counters && (cpu == PT_ALL || cpu == cell->cpu)) {
            PT_TRY(act(cell));
            found = true;
        }
    return found ? NULL : pt_fail(PT_ERROR_USAGE, "the counter is not open on CPU %d", cpu);
}

static struct pt_error *enable_cell(struct cell *cell)
{
    return pt_counters_enable(cell->counters, true);
}

static struct pt_error *disable_cell(struct cell *cell)
{
    return pt_counters_enable(cell->counters, false);
}

struct pt_error *pt_counter_enable(struct pt_counter *counter, int cpu)
{
    return each_cell(counter, cpu, enable_cell);
}

struct pt_error *pt_counter_disable(struct pt_counter *counter, int cpu)
{
    return each_cell(counter, cpu, disable_cell);
}

struct pt_error *pt_counter_close(struct pt_counter *counter, int cpu)
{
    return each_cell(counter, cpu, close_cell);
}

/* Fills `readings` and `states`. */
static struct pt_error *read_cell(struct pt_counter *counter, int cpu, int thread,
                                  struct cell **cell)
{
    const int pair[] = {cpu, thread};
    uint32_t number = pt_keys_find(&counter->pairs, pair, sizeof pair);
    if (number == PT_NONE || !counter->cells.at[number].counters)
        return pt_fail(PT_ERROR_USAGE, "the counter is not open on CPU %d and thread %d", cpu,
                       thread);
    *cell = &counter->cells.at[number];
    pt_counters_read((*cell)->counters, counter->readings.at, counter->states.at);
    return NULL;
}

static bool is_current(uint8_t state)
{
    return (state & (PT_LOADED | PT_BEHIND)) == PT_LOADED;
}

/* The event of one of a cell's readings; NULL if that is not of this member. */
static const struct pt_event *event_of(const struct pt_counter *counter, const struct cell *cell,
                                       size_t index, size_t member)
{
    uint32_t event = pt_counters_event(cell->counters, index);
    return event < counter->member_of_event.len && counter->member_of_event.at[event] == member
               ? &counter->list.events.at[event].event
               : NULL;
}

static struct pt_error *add_up(const struct pt_counter *counter, const struct cell *cell,
                               size_t member, struct pt_reading *reading)
{
    struct pt_reading sum = {0};
    for (size_t i = 0; i < cell->taken.len; i++) {
        const struct pt_event *event = event_of(counter, cell, i, member);
        if (!event)
            continue;
        if (!is_current(counter->states.at[i]))
            return pt_fail_errno(ENODATA, "cannot read %.200s", event->name);
        sum.value += counter->readings.at[i].value;
        sum.enabled += counter->readings.at[i].enabled;
        sum.running += counter->readings.at[i].running;
    }
    *reading = sum;
    return NULL;
}

struct pt_error *pt_counter_read(struct pt_counter *counter, int cpu, int thread,
                                 struct pt_reading *reading)
{
    struct cell *cell;
    PT_TRY(read_cell(counter, cpu, thread, &cell));
    return add_up(counter, cell, 0, reading);
}

struct pt_error *pt_counter_read_group(struct pt_counter *counter, int cpu, int thread,
                                       struct pt_reading *readings)
{
    struct cell *cell;
    PT_TRY(read_cell(counter, cpu, thread, &cell));
    for (size_t i = 0; i < counter->members; i++)
        PT_TRY(add_up(counter, cell, i, &readings[i]));
    return NULL;
}

static void add_delta(struct pt_sum *sum, struct pt_reading now, struct pt_reading before,
                      uint32_t flags)
{
    if (flags & PT_EVENT_GAUGE)
        before.value = 0;
    if (now.value < before.value || now.enabled < before.enabled || now.running < before.running)
        sum->flags |= PT_SUM_MISSING;
    else
        pt_sum_add(sum,
                   (struct pt_reading){now.value - before.value, now.enabled - before.enabled,
                                       now.running - before.running},
                   flags, false);
}

static void take_delta(const struct pt_counter *counter, struct cell *cell, size_t member,
                       uint64_t *count, enum pt_status *status)
{
    struct pt_sum sum = {.flags = PT_SUM_IDLE};
    for (size_t i = 0; i < cell->taken.len; i++) {
        const struct pt_event *event = event_of(counter, cell, i, member);
        if (!event)
            continue;
        if (!is_current(counter->states.at[i])) {
            sum.flags |= PT_SUM_MISSING;
            continue;
        }
        add_delta(&sum, counter->readings.at[i], cell->taken.at[i], event->flags);
        cell->taken.at[i] = counter->readings.at[i];
    }
    if (sum.count > UINT64_MAX)
        sum.flags |= PT_SUM_MISSING;
    size_t first = 0;
    while (counter->member_of_event.at[first] != member)
        first++;
    *count = (uint64_t)PT_MIN(sum.count, UINT64_MAX);
    struct pt_cell total;
    pt_sum_cell(&sum, &counter->list.events.at[first].event, &(struct pt_schema){0}, &total);
    *status = total.status;
}

struct pt_error *pt_counter_delta(struct pt_counter *counter, int cpu, int thread, uint64_t *count,
                                  enum pt_status *status)
{
    struct cell *cell;
    PT_TRY(read_cell(counter, cpu, thread, &cell));
    take_delta(counter, cell, 0, count, status);
    return NULL;
}

struct pt_error *pt_counter_delta_group(struct pt_counter *counter, int cpu, int thread,
                                        uint64_t *counts, enum pt_status *statuses)
{
    struct cell *cell;
    PT_TRY(read_cell(counter, cpu, thread, &cell));
    for (size_t i = 0; i < counter->members; i++)
        take_delta(counter, cell, i, &counts[i], &statuses[i]);
    return NULL;
}
