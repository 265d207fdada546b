#include "record/targets/task_series.h"

#include <stdio.h>
#include <string.h>

static bool follows_tasks(const struct pt_task_series *series, size_t instance)
{
    return !series->counting->list->instances.at[instance].uncore;
}

struct pt_error *pt_task_series_init(struct pt_task_series *series, struct pt_counting *counting)
{
    const struct pt_task ids = {0, counting->request->per_thread ? 0 : PT_ANY};
    *series = (struct pt_task_series){counting, .idle = {ids, PT_ANY, 0, PT_NAME_IDLE},
                                      .remainder = {ids, PT_ANY, 0, PT_NAME_UNATTRIBUTED}};
    if (pt_procfs_in_pid_namespace(counting->kernel))
        strcpy(series->idle.name, PT_NAME_OUTSIDE);
    for (size_t i = 0; i < counting->list->instances.len; i++)
        series->events += follows_tasks(series, i);
    PT_TRY(pt_vec_resize(&series->losses, PT_MAX(counting->cgroups.list.len, 1)));
    return pt_task_list_init(&series->tasks, counting);
}

void pt_task_series_deinit(struct pt_task_series *series)
{
    pt_task_list_deinit(&series->tasks);
    pt_listed_task_free_accounts(&series->idle);
    pt_listed_task_free_accounts(&series->remainder);
    pt_vec_deinit(&series->losses);
}

static struct pt_error *find_account(struct pt_task_series *series, struct pt_listed_task *task,
                                     uint32_t scope, struct pt_account **account)
{
    for (*account = task->accounts; *account; *account = (*account)->next)
        if ((*account)->scope == scope)
            return NULL;
    size_t size = series->counting->list->instances.len * sizeof *(*account)->totals;
    *account = calloc(1, sizeof **account + size);
    if (!*account)
        return pt_fail_memory();
    (*account)->next = task->accounts;
    (*account)->scope = scope;
    (*account)->place = PT_NONE;
    /* It may have run unseen during an earlier loss. */
    uint64_t loss_ns = series->losses.at[scope].last_ns;
    (*account)->doubtful =
        task->ids.pid && loss_ns && (!task->announced || task->born_ns < loss_ns);
    task->accounts = *account;
    return NULL;
}

/* As in perf, the threads of a machine do not include the idle task. */
static bool is_wanted(const struct pt_task_series *series, const struct pt_listed_task *task)
{
    const struct pt_targets_request *request = series->counting->request;
    return !request->per_thread ||
           (task != &series->idle && !(request->no_inherit && task->born_ns));
}

struct pt_error *pt_task_series_account(struct pt_task_series *series, struct pt_listed_task *task,
                                        uint32_t scope, struct pt_account **account)
{
    *account = NULL;
    task = task ? task : &series->remainder;
    if (!series->counting->on || !is_wanted(series, task))
        return NULL;
    PT_TRY(find_account(series, task, scope, account));
    (*account)->counted = true;
    return NULL;
}

static struct pt_error *add_series(struct pt_task_series *series, const struct pt_listed_task *task,
                                   struct pt_account *account)
{
    struct pt_counting *counting = series->counting;
    struct pt_place place = PT_PLACE_ANYWHERE;
    place.pid = task->ids.pid;
    place.tid = task->ids.tid;
    place.parent = task->parent;
    place.born_ns = task->born_ns;
    place.thread = task->name;
    if (counting->cgroups.list.len)
        place.cgroup = counting->cgroups.list.at[account->scope].name;
    PT_TRY(pt_counting_add_place(counting, place, &account->place));
    account->series = (uint32_t)counting->schema->series.len;
    for (uint32_t i = 0; i < counting->list->instances.len; i++)
        if (follows_tasks(series, i))
            PT_TRY(pt_counting_add_series(counting, i, account->place, &(uint32_t){0}));
    return NULL;
}

static bool is_page_fault(const struct perf_event_attr *attr)
{
    return attr->type == PERF_TYPE_SOFTWARE && (attr->config == PERF_COUNT_SW_PAGE_FAULTS ||
                                                attr->config == PERF_COUNT_SW_PAGE_FAULTS_MIN ||
                                                attr->config == PERF_COUNT_SW_PAGE_FAULTS_MAJ);
}

/* The remainder has a part of every task's counts, so with some left out the sum is too high. */
static bool may_hold_unwanted(const struct pt_task_series *series, size_t instance)
{
    const struct pt_counting *counting = series->counting;
    return counting->request->per_thread &&
           (counting->request->no_inherit || strcmp(series->idle.name, PT_NAME_IDLE) != 0 ||
            !is_page_fault(&counting->list->instances.at[instance].attr));
}

/*
 * Readers take an incomplete series of pid 0 to mean that the sum over tasks is unknown. Where it
 * is known, such a series falls behind instead, and never catches up.
 */
static uint8_t state_of(const struct pt_task_series *series, const struct pt_listed_task *task,
                        const struct pt_account *account, size_t instance)
{
    if (account->ended)
        return 0;
    uint8_t state = PT_LOADED | (series->losses.at[account->scope].missing ? PT_INCOMPLETE : 0);
    if (task->ids.pid)
        return state | (account->doubtful ? PT_INCOMPLETE : 0);
    if (account->doubtful)
        state |= PT_SHIFTED | (may_hold_unwanted(series, instance) ? PT_INCOMPLETE : 0);
    return state | (account->ever_doubtful ? PT_BEHIND : 0);
}

static void show(struct pt_task_series *series, const struct pt_listed_task *task,
                 const struct pt_account *account)
{
    for (uint32_t i = 0, number = account->series; i < series->counting->list->instances.len; i++)
        if (follows_tasks(series, i))
            pt_counting_set(series->counting, number++, account->totals[i],
                            state_of(series, task, account, i));
}

static struct pt_error *open_first_account(struct pt_task_series *series,
                                           struct pt_listed_task *task)
{
    const struct pt_targets_request *request = series->counting->request;
    if (task->accounts || pt_listed_task_has_ended(task) || (request->cpus.len && task->ids.pid) ||
        request->cgroups.len || task == &series->remainder || !is_wanted(series, task))
        return NULL;
    return find_account(series, task, 0, &(struct pt_account *){0});
}

static void forget_totals(const struct pt_task_series *series, struct pt_account *account)
{
    memset(account->totals, 0, series->counting->list->instances.len * sizeof *account->totals);
}

static struct pt_error *describe_task(struct pt_task_series *series, struct pt_listed_task *task)
{
    PT_TRY(open_first_account(series, task));
    for (struct pt_account *account = task->accounts; account; account = account->next) {
        account->place = PT_NONE;
        account->ended = pt_listed_task_has_ended(task);
        if (account->ended ||
            (task->ids.pid && !pt_counting_has_room(series->counting, series->events))) {
            forget_totals(series, account);
            continue;
        }
        PT_TRY(add_series(series, task, account));
        show(series, task, account);
    }
    return NULL;
}

struct pt_error *pt_task_series_describe(struct pt_task_series *series)
{
    series->counting->schema->flags |= PT_SCHEMA_TASKS_ADD_UP;
    if (!series->described)
        pt_task_list_watch_unseen(&series->tasks);
    series->described = true;
    /* A cgroup in which nothing runs has counted 0, which takes a series to say. */
    for (size_t i = series->counting->cgroups.list.len; i--;)
        PT_TRY(find_account(series, &series->remainder, (uint32_t)i, &(struct pt_account *){0}));
    PT_TRY(describe_task(series, &series->remainder));
    PT_EACH (task, &series->tasks.all)
        PT_TRY(describe_task(series, *task));
    return describe_task(series, &series->idle);
}

/* For a task that the schema has no room for. */
static struct pt_error *move_to_remainder(struct pt_task_series *series, struct pt_account *account)
{
    struct pt_account *remainder;
    PT_TRY(find_account(series, &series->remainder, account->scope, &remainder));
    for (size_t i = 0; i < series->counting->list->instances.len; i++)
        pt_reading_add(&remainder->totals[i], account->totals[i]);
    remainder->doubtful |= account->counted;
    forget_totals(series, account);
    return NULL;
}

static struct pt_error *publish_account(struct pt_task_series *series,
                                        const struct pt_listed_task *task,
                                        struct pt_account *account)
{
    struct pt_counting *counting = series->counting;
    const struct pt_scope_losses *losses = &series->losses.at[account->scope];
    bool may_have_run = !account->ended && (losses->unattributed || losses->missing);
    bool ended = pt_listed_task_has_ended(task) && !account->counted && !may_have_run;
    if (account->place != PT_NONE && ended != account->ended)
        counting->gone_series += ended ? series->events : -series->events;
    account->ended = ended;
    if (account->place == PT_NONE && ended)
        return NULL;
    if (account->place == PT_NONE && task->ids.pid &&
        !pt_counting_has_room(counting, series->events))
        return move_to_remainder(series, account);
    if (account->place == PT_NONE)
        PT_TRY(add_series(series, task, account));
    const char **name = &counting->schema->places.at[account->place].thread;
    if (strcmp(*name, task->name) != 0)
        PT_TRY(pt_schema_set_text(counting->schema, name, task->name));
    account->doubtful |= losses->unattributed;
    account->ever_doubtful |= account->doubtful;
    show(series, task, account);
    return NULL;
}

static struct pt_error *publish_task(struct pt_task_series *series, struct pt_listed_task *task,
                                     bool *doubtful)
{
    PT_TRY(open_first_account(series, task));
    if (series->unnamed && task->accounts && pt_task_list_ran_unseen(&series->tasks, task))
        task->accounts->counted = task->accounts->doubtful = true;
    for (struct pt_account *account = task->accounts; account; account = account->next) {
        PT_TRY(publish_account(series, task, account));
        *doubtful |= account->doubtful;
        account->counted = account->doubtful = false;
    }
    return NULL;
}

struct pt_error *pt_task_series_publish(struct pt_task_series *series)
{
    struct pt_counting *counting = series->counting;
    bool doubtful = false;
    for (uint32_t i = 0; i < series->losses.len; i++)
        if (series->losses.at[i].missing || series->losses.at[i].unattributed)
            PT_TRY(find_account(series, &series->remainder, i, &(struct pt_account *){0}));
    PT_EACH (task, &series->tasks.all)
        PT_TRY(publish_task(series, *task, &doubtful));
    PT_TRY(publish_task(series, &series->idle, &doubtful));
    PT_TRY(publish_task(series, &series->remainder, &doubtful));
    PT_EACH (losses, &series->losses) {
        /* A loss that affects only a task or two can be routine, and their rows say so. */
        if (losses->unattributed && !series->warned)
            pt_warn(counting->log, "%s", pt_incident_reason(PT_INCIDENT_LOST_SWITCHES));
        series->warned |= losses->unattributed;
        if (losses->unattributed || losses->missing)
            *losses = (struct pt_scope_losses){.last_ns = counting->now_ns};
    }
    counting->waiting_series = 0;
    series->unnamed = false;
    PT_TRY(pt_task_list_prune(&series->tasks));
    if (!doubtful)
        return NULL;
    return pt_schema_note_loss(counting->schema, PT_INCIDENT_LOST_SWITCHES, counting->before_ns,
                               counting->now_ns);
}
