#include "record/targets/task_list.h"

#include <string.h>

enum {
    MOST_UNUSED_IDS = 4096
};

void pt_listed_task_free_accounts(struct pt_listed_task *task)
{
    for (struct pt_account *account; (account = task->accounts); free(account))
        task->accounts = account->next;
}

static void destroy(struct pt_listed_task *task)
{
    pt_listed_task_free_accounts(task);
    free(task);
}

void pt_task_list_deinit(struct pt_task_list *list)
{
    PT_EACH (task, &list->all)
        destroy(*task);
    pt_vec_deinit(&list->all);
    pt_vec_deinit(&list->of_id);
    pt_keys_deinit(&list->ids);
}

static struct pt_listed_task **entry_of(const struct pt_task_list *list, struct pt_task ids)
{
    int id = pt_task_list_id(list, ids);
    uint32_t number = pt_keys_find(&list->ids, &id, sizeof id);
    return number == PT_NONE ? NULL : &list->of_id.at[number];
}

struct pt_listed_task *pt_task_list_find(const struct pt_task_list *list, struct pt_task ids)
{
    struct pt_listed_task **entry = entry_of(list, ids);
    return entry ? *entry : NULL;
}

static struct pt_error *index_task(struct pt_task_list *list, struct pt_listed_task *task)
{
    int id = pt_task_list_id(list, task->ids);
    uint32_t number;
    PT_TRY(pt_vec_resize(&list->of_id, list->ids.list.len + 1));
    PT_TRY(pt_keys_add(&list->ids, &id, sizeof id, &number));
    struct pt_listed_task *earlier = list->of_id.at[number];
    if (earlier)
        earlier->exited = earlier->gone = true;
    list->of_id.at[number] = task;
    return NULL;
}

static struct pt_error *add(struct pt_task_list *list, struct pt_task ids, uint64_t born_ns,
                            struct pt_listed_task **task)
{
    PT_TRY(pt_vec_reserve(&list->all, list->all.len + 1));
    *task = malloc(sizeof **task);
    if (!*task)
        return pt_fail_memory();
    ids.tid = list->counting->request->per_thread ? ids.tid : PT_ANY;
    **task = (struct pt_listed_task){ids, PT_ANY, born_ns, "?"};
    list->all.at[list->all.len++] = *task;
    return index_task(list, *task);
}

static bool has_other_threads(const struct pt_listed_task *task, const struct pt_task_state *state)
{
    return task->ids.tid == PT_ANY && state->exiting && state->threads > 1;
}

static struct pt_error *look_up(struct pt_task_list *list, struct pt_listed_task *task)
{
    struct pt_task_state state;
    /* The state of a whole process takes time for each of its threads. */
    const struct pt_task thread = {task->ids.pid, pt_task_list_id(list, task->ids)};
    PT_TRY(pt_procfs_state(list->counting->kernel, thread, &state));
    task->exited = !state.letter || state.exiting;
    task->lives_on = has_other_threads(task, &state);
    if (!state.letter)
        return NULL;
    memcpy(task->name, state.name, sizeof task->name);
    if (task->parent == PT_ANY && thread.tid == thread.pid)
        task->parent = state.parent;
    return NULL;
}

struct pt_error *pt_task_list_add_unannounced(struct pt_task_list *list, struct pt_task ids,
                                              struct pt_listed_task **task)
{
    PT_TRY(add(list, ids, list->counting->now_ns + list->counting->ever_on, task));
    return look_up(list, *task);
}

struct pt_error *pt_task_list_init(struct pt_task_list *list, struct pt_counting *counting)
{
    list->counting = counting;
    pt_tasks tasks = {0};
    struct pt_error *error =
        pt_procfs_everything(counting->kernel, counting->request->per_thread, &tasks);
    for (size_t i = 0; !error && i < tasks.len; i++)
        error = pt_task_list_add_unannounced(list, tasks.at[i], &(struct pt_listed_task *){0});
    pt_vec_deinit(&tasks);
    return error;
}

static struct pt_error *see_birth(struct pt_task_list *list, const struct pt_task_record *record,
                                  uint64_t time_ns)
{
    uint64_t origin_ns = list->counting->origin_ns;
    const struct pt_listed_task *parent =
        pt_task_list_find(list, (struct pt_task){record->parent_pid, record->parent_tid});
    struct pt_listed_task *task;
    PT_TRY(add(list, (struct pt_task){record->pid, record->tid},
               origin_ns && time_ns > origin_ns ? time_ns - origin_ns : 0, &task));
    task->announced = true;
    if (parent)
        memcpy(task->name, parent->name, sizeof task->name);
    if (record->pid == record->tid)
        task->parent = record->parent_pid;
    return NULL;
}

/* A thread that calls exec takes its process's id, and no exit is reported under its own. */
static void end_other_threads(struct pt_task_list *list, int pid)
{
    PT_EACH (task, &list->all)
        (*task)->exited |= (*task)->ids.pid == pid;
}

struct pt_error *pt_task_list_apply(struct pt_task_list *list, const struct pt_task_record *record,
                                    uint64_t time_ns)
{
    const struct pt_task ids = {record->pid, record->tid};
    if (ids.pid <= 0 || pt_task_list_id(list, ids) != ids.tid)
        return NULL;
    if (record->change == PT_TASK_FORK)
        return see_birth(list, record, time_ns);
    struct pt_listed_task *task = pt_task_list_find(list, ids);
    if (!task && record->change == PT_TASK_EXIT)
        return NULL;
    if (!task)
        PT_TRY(pt_task_list_add_unannounced(list, ids, &task));
    if (record->change == PT_TASK_EXEC && task->exited)
        end_other_threads(list, ids.pid);
    task->exited = record->change == PT_TASK_EXIT;
    if (task->exited)
        list->counting->waiting_series += PT_MAX(list->counting->list->instances.len, 1);
    else
        memcpy(task->name, record->name, sizeof task->name);
    return NULL;
}

struct pt_error *pt_task_list_recheck(struct pt_task_list *list)
{
    PT_EACH (task, &list->all)
        if (!(*task)->exited)
            PT_TRY(look_up(list, *task));
    return NULL;
}

void pt_task_list_watch_unseen(struct pt_task_list *list)
{
    PT_EACH (task, &list->all)
        (*task)->unseen =
            pt_procfs_cpu_time(list->counting->kernel, (*task)->ids, &(*task)->cpu_ns);
}

bool pt_task_list_ran_unseen(const struct pt_task_list *list, struct pt_listed_task *task)
{
    uint64_t before_ns = task->cpu_ns;
    if (!task->unseen || task->exited)
        return false;
    task->exited = !pt_procfs_cpu_time(list->counting->kernel, task->ids, &task->cpu_ns);
    return task->exited || task->cpu_ns != before_ns;
}

static bool has_series(const struct pt_listed_task *task)
{
    for (const struct pt_account *account = task->accounts; account; account = account->next)
        if (account->place != PT_NONE && !account->ended)
            return true;
    return false;
}

static struct pt_error *look_at_exited(struct pt_task_list *list, struct pt_listed_task *task)
{
    const struct pt_kernel *kernel = list->counting->kernel;
    struct pt_task_state state = {0};
    task->gone = !pt_procfs_exists(kernel, pt_task_list_id(list, task->ids));
    if (!task->gone && task->ids.tid == PT_ANY)
        PT_TRY(pt_procfs_state(kernel, (struct pt_task){task->ids.pid, task->ids.pid}, &state));
    task->lives_on = has_other_threads(task, &state);
    return NULL;
}

/* A task that /proc has just lost may have records in a ring, so it is freed the next time. */
struct pt_error *pt_task_list_prune(struct pt_task_list *list)
{
    size_t kept = 0;
    PT_EACH (each, &list->all) {
        struct pt_listed_task *task = *each;
        if (!task->gone || has_series(task)) {
            list->all.at[kept++] = task;
            continue;
        }
        struct pt_listed_task **entry = entry_of(list, task->ids);
        if (entry && *entry == task)
            *entry = NULL;
        destroy(task);
    }
    list->all.len = kept;
    PT_EACH (task, &list->all)
        if ((*task)->exited && !(*task)->gone)
            PT_TRY(look_at_exited(list, *task));
    if (list->ids.list.len < 2 * kept + MOST_UNUSED_IDS)
        return NULL;
    pt_keys_deinit(&list->ids);
    list->of_id.len = 0;
    PT_EACH (task, &list->all)
        PT_TRY(index_task(list, *task));
    return NULL;
}
