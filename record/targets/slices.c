#include "record/targets/slices.h"

#include "lib/base/parse.h"

/*
 * A cgroup's counters run on for a moment after its last task's sample, and a read can overtake a
 * sample. Counts of so short a time wait for the next record to say whose they are.
 */
#define LONGEST_WAIT_NS PT_MS

/* A group's running totals, from a sample or a read. */
struct totals {
    const uint64_t *values;
    size_t stride; /* between the values */
    uint64_t enabled_ns, running_ns, switches, time_ns;
};

struct pt_error *pt_slices_init(struct pt_slices *slices, const struct pt_counters *counters)
{
    const struct pt_event_list *list = slices->series->counting->list;
    for (size_t i = 0; i < pt_counters_count(counters); i++) {
        uint32_t instance = pt_counters_instance(counters, i);
        const struct perf_event_attr *attr = &list->instances.at[instance].attr;
        bool counts_switches = attr->type == PERF_TYPE_SOFTWARE && !attr->exclude_kernel &&
                               attr->config == PERF_COUNT_SW_CONTEXT_SWITCHES;
        PT_TRY(pt_vec_push(&slices->members, (struct pt_slice_member){instance, counts_switches}));
    }
    for (size_t i = 0; i < pt_counters_groups(counters); i++) {
        const struct pt_counter_group group = pt_counters_group(counters, i);
        PT_TRY(pt_vec_push(&slices->groups,
                           (struct pt_slice_group){group.first, group.count, group.always_runs}));
        slices->needs_switches |= i || !group.always_runs;
    }
    slices->needs_switches |= slices->series->counting->cgroups.list.len > 0;
    return NULL;
}

void pt_slices_deinit(struct pt_slices *slices)
{
    pt_vec_deinit(&slices->members);
    pt_vec_deinit(&slices->groups);
}

/* A read and a sample can overlap, so the later of the two may have the lower total. */
static uint64_t advance(uint64_t *known, uint64_t total)
{
    uint64_t difference = total - PT_MIN(total, *known);
    *known += difference;
    return difference;
}

static uint64_t waited_in_all(const struct pt_slice_group *group, const struct totals *totals)
{
    return group->always_runs ? 0
                              : totals->enabled_ns - PT_MIN(totals->enabled_ns, totals->running_ns);
}

/* Without an account, the difference is dropped. */
static void give(struct pt_slices *slices, struct pt_slice_group *group,
                 const struct totals *totals, struct pt_account *account)
{
    struct pt_reading part = {.running = advance(&group->running_ns, totals->running_ns)};
    part.enabled = part.running + advance(&group->waited_ns, waited_in_all(group, totals));
    for (size_t i = 0; i < group->count; i++) {
        struct pt_slice_member *member = &slices->members.at[group->first + i];
        /* Such a member hears of a switch only after the sample has been taken. */
        part.value =
            advance(&member->value, member->counts_switches ? totals->switches
                                                            : totals->values[i * totals->stride]);
        if (account)
            pt_reading_add(&account->totals[member->instance], part);
    }
    group->switches = totals->switches;
    group->since_ns = totals->time_ns;
    group->mixed = group->displaced = group->lossy = false;
}

static void give_waiting(struct pt_slices *slices, const struct pt_slice_group *group,
                         uint64_t until_ns, struct pt_account *account)
{
    for (size_t i = 0; account && until_ns > group->since_ns && i < group->count; i++)
        account->totals[slices->members.at[group->first + i].instance].enabled +=
            until_ns - group->since_ns;
}

/* A task that has been reaped has no id, but still has to leave the CPU. */
static struct pt_task identify(const struct pt_slices *slices, struct pt_task ids)
{
    if (pt_task_list_id(&slices->series->tasks, ids) >= 0)
        return ids;
    if (slices->knows_running)
        return slices->running;
    return slices->last_exited.pid ? slices->last_exited : ids;
}

static struct pt_error *find_account(struct pt_slices *slices, struct pt_task ids,
                                     struct pt_account **account)
{
    struct pt_task_series *series = slices->series;
    struct pt_listed_task *task = ids.pid ? pt_task_list_find(&series->tasks, ids) : &series->idle;
    bool reaped = pt_task_list_id(&series->tasks, ids) < 0 || ids.tid == slices->last_exited.tid;
    if (!task && !reaped)
        PT_TRY(pt_task_list_add_unannounced(&series->tasks, ids, &task));
    if (task)
        task->unseen = false;
    if (task && task->exited)
        slices->last_exited = ids;
    return pt_task_series_account(series, task, slices->scope, account);
}

static struct pt_error *give_to_remainder(struct pt_slices *slices, struct pt_slice_group *group,
                                          const struct totals *totals)
{
    struct pt_account *account;
    PT_TRY(pt_task_series_account(slices->series, NULL, slices->scope, &account));
    if (account) {
        account->doubtful = true;
        slices->series->losses.at[slices->scope].unattributed |= group->lossy;
        slices->series->unnamed |= !group->lossy;
    }
    give(slices, group, totals, account);
    return NULL;
}

static struct pt_error *doubt_running(struct pt_slices *slices)
{
    struct pt_account *account;
    PT_TRY(find_account(slices, slices->running, &account));
    if (account)
        account->doubtful = true;
    return NULL;
}

static struct pt_error *give_to_running(struct pt_slices *slices, struct pt_slice_group *group,
                                        const struct totals *totals, bool skipped)
{
    if (skipped || group->displaced) {
        PT_TRY(doubt_running(slices));
        return give_to_remainder(slices, group, totals);
    }
    struct pt_account *account;
    PT_TRY(find_account(slices, slices->running, &account));
    if (group->mixed && waited_in_all(group, totals) > group->waited_ns) {
        give_waiting(slices, group, totals->time_ns, account);
        account = NULL;
    }
    give(slices, group, totals, account);
    return NULL;
}

/* A task that is moved out of a cgroup as it runs is never seen to leave. */
static struct pt_error *see_running(struct pt_slices *slices, struct pt_task ids, uint64_t time_ns)
{
    if (slices->knows_running && slices->running.pid != ids.pid) {
        PT_TRY(doubt_running(slices));
        PT_EACH (group, &slices->groups)
            group->displaced = true;
    }
    for (size_t i = 0; !slices->knows_running && i < slices->groups.len; i++)
        slices->groups.at[i].since_ns = time_ns;
    slices->running = ids;
    slices->knows_running = true;
    bool unnamed = slices->unnamed;
    slices->unnamed = false;
    return unnamed ? doubt_running(slices) : NULL;
}

static struct pt_error *take_sample(struct pt_slices *slices, struct pt_slice_group *group,
                                    const struct pt_cpu_record *record)
{
    if (record->head->members != group->count + 1)
        return NULL;
    const struct totals totals = {record->values,
                                  1,
                                  record->head->enabled,
                                  record->head->running,
                                  record->values[group->count],
                                  record->time_ns};
    group->sampled = true;
    if (totals.switches <= group->switches)
        return NULL;
    bool skipped = totals.switches > group->switches + 1;
    slices->series->omits_tasks |= skipped && !group->lossy && group->always_runs;
    return give_to_running(slices, group, &totals, skipped);
}

static struct pt_error *end_slice(struct pt_slices *slices, uint64_t time_ns)
{
    PT_EACH (group, &slices->groups) {
        if (!group->sampled && !group->always_runs) {
            struct pt_account *account;
            PT_TRY(find_account(slices, slices->running, &account));
            give_waiting(slices, group, time_ns, account);
            group->mixed = true;
        }
        group->sampled = false;
    }
    slices->knows_running = false;
    return NULL;
}

struct pt_error *pt_slices_take(struct pt_slices *slices, const struct pt_cpu_record *record,
                                size_t group)
{
    if (record->kind == PT_CPU_LOST) {
        slices->knows_running = false;
        PT_EACH (each, &slices->groups) {
            each->mixed = each->lossy = true;
            each->sampled = false;
        }
        return NULL;
    }
    PT_TRY(see_running(slices, identify(slices, record->task), record->time_ns));
    if (record->kind == PT_CPU_READING)
        PT_TRY(take_sample(slices, &slices->groups.at[group], record));
    bool ends = record->kind == (slices->needs_switches ? PT_CPU_LEAVE : PT_CPU_READING);
    return ends ? end_slice(slices, record->time_ns) : NULL;
}

struct pt_error *pt_slices_take_read(struct pt_slices *slices, size_t index,
                                     const struct pt_reading *readings, uint64_t switches,
                                     uint64_t time_ns)
{
    struct pt_slice_group *group = &slices->groups.at[index];
    const struct totals totals = {&readings->value,  sizeof *readings / sizeof readings->value,
                                  readings->enabled, readings->running,
                                  switches,          time_ns};
    /* A sample that came after the read has covered it. */
    if (switches < group->switches)
        return NULL;
    bool on = slices->series->counting->on, skipped = switches > group->switches;
    bool brief = readings->running < group->running_ns + LONGEST_WAIT_NS;
    if (on && brief && !group->lossy && (skipped || !slices->knows_running))
        return NULL;
    if (slices->knows_running)
        return give_to_running(slices, group, &totals, skipped);
    slices->asks_who_runs |= !brief;
    slices->unnamed |= on;
    return give_to_remainder(slices, group, &totals);
}
