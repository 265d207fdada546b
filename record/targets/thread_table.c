#include "record/targets/thread_table.h"

#include "lib/base/parse.h"
#include "record/targets/descriptors.h"

#include <errno.h>
#include <string.h>

/* Shares follow an exit within microseconds, unless they were lost. */
#define SHARES_OVERDUE_NS PT_SECOND

static void destroy(struct pt_thread *thread)
{
    pt_counter_set_deinit(&thread->own);
    free(thread);
}

void pt_thread_table_deinit(struct pt_thread_table *table)
{
    PT_EACH (thread, &table->all)
        destroy(*thread);
    pt_vec_deinit(&table->all);
    pt_vec_deinit(&table->living);
}

static size_t position(const struct pt_thread_table *table, int key)
{
    size_t low = 0;
    for (size_t high = table->living.len; low < high;) {
        size_t middle = (low + high) / 2;
        if (table->living.at[middle]->key >= key)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static struct pt_thread *find(const struct pt_thread_table *table, int key)
{
    size_t i = position(table, key);
    return i < table->living.len && table->living.at[i]->key == key ? table->living.at[i] : NULL;
}

/* The caller has reserved room in `living`. */
static void add_living(struct pt_thread_table *table, struct pt_thread *thread)
{
    size_t i = position(table, thread->key);
    struct pt_thread **at = table->living.at;
    memmove(at + i + 1, at + i, (table->living.len++ - i) * sizeof *at);
    at[i] = thread;
}

static void remove_living(struct pt_thread_table *table, const struct pt_thread *thread)
{
    size_t i = position(table, thread->key);
    struct pt_thread **at = table->living.at;
    /* While attaching, a first thread that has ended can share its id with a later one. */
    while (at[i] != thread)
        i++;
    memmove(at + i, at + i + 1, (--table->living.len - i) * sizeof *at);
}

static struct pt_error *create(struct pt_thread_table *table, struct pt_task task, uint64_t born_ns,
                               struct pt_thread **result)
{
    PT_TRY(pt_vec_reserve(&table->all, table->all.len + 1));
    PT_TRY(pt_vec_reserve(&table->living, table->living.len + 1));
    struct pt_thread *thread = calloc(1, sizeof *thread + table->slots * sizeof *thread->slots);
    if (!thread)
        return pt_fail_memory();
    thread->pid = task.pid;
    thread->tid = thread->key = task.tid;
    thread->born_ns = born_ns;
    thread->shares_due = table->shares;
    thread->place = thread->root = PT_NONE;
    thread->whole = !table->counting->on;
    memcpy(thread->name, "?", sizeof "?");
    table->all.at[table->all.len++] = *result = thread;
    add_living(table, thread);
    return NULL;
}

static struct pt_error *read_name_and_parent(const struct pt_thread_table *table,
                                             struct pt_thread *thread)
{
    struct pt_task_state state;
    PT_TRY(pt_procfs_state(table->counting->kernel, (struct pt_task){thread->pid, thread->tid},
                           &state));
    thread->parent = state.letter ? state.parent : PT_ANY;
    int status = pt_procfs_name(table->counting->kernel, thread->tid, thread->name);
    return status == -ENOMEM ? pt_fail_memory() : NULL;
}

struct pt_error *pt_thread_table_add_first(struct pt_thread_table *table, struct pt_task task,
                                           uint32_t root)
{
    struct pt_counting *counting = table->counting;
    const struct pt_target target = pt_counting_task(counting, task.tid, false);
    struct pt_thread *thread;
    PT_TRY(create(table, task, 0, &thread));
    thread->root = root;
    thread->shares_due = 0;
    thread->tried = true;
    PT_TRY(pt_counter_set_open_running(&thread->own, counting->list, &target));
    return read_name_and_parent(table, thread);
}

void pt_thread_table_drop_first(struct pt_thread_table *table, uint32_t root)
{
    struct pt_thread **at = table->all.at;
    for (size_t i = table->all.len; i--;) {
        if (at[i]->root != root)
            continue;
        remove_living(table, at[i]);
        destroy(at[i]);
        memmove(at + i, at + i + 1, (--table->all.len - i) * sizeof *at);
        return;
    }
}

struct pt_error *pt_thread_table_add_unannounced(struct pt_thread_table *table, struct pt_task task)
{
    struct pt_thread *thread;
    if (find(table, task.tid))
        return NULL;
    PT_TRY(create(table, task, 0, &thread));
    return read_name_and_parent(table, thread);
}

/* The shares include what was counted during pauses. `own` knows how much that was. */
static struct pt_reading without_pauses(struct pt_reading life,
                                        const struct pt_counter_set_cell *own)
{
    const struct pt_reading paused = {-own->base.value, -own->base.enabled, -own->base.running};
    return (struct pt_reading){life.value - PT_MIN(life.value, paused.value),
                               life.enabled - PT_MIN(life.enabled, paused.enabled),
                               life.running - PT_MIN(life.running, paused.running)};
}

/*
 * The shares cover the whole life, so they stand unless they would take the series backwards. Two
 * counters that were multiplexed in different turns can do that, and cannot be subtracted; then
 * `own` is scaled to the life.
 */
static struct pt_reading last_reading(const struct pt_thread_table *table,
                                      const struct pt_thread *thread, size_t index)
{
    struct pt_reading life = thread->slots[index].life;
    life.enabled = PT_MAX(life.enabled, life.running);
    if (!thread->own.counters)
        return pt_thread_table_uses_shares(table, thread) ? life : (struct pt_reading){0};
    const struct pt_counter_set_cell *cell = &thread->own.cells.at[index];
    struct pt_reading own = cell->reading, floor = thread->lossy ? own : thread->slots[index].shown;
    if (!pt_thread_table_uses_shares(table, thread))
        return own;
    bool multiplexed = life.running < life.enabled || own.running < own.enabled;
    life = without_pauses(life, cell);
    if (life.value >= floor.value && life.running >= floor.running &&
        !(multiplexed && cell->base.enabled)) {
        life.enabled = PT_MAX(life.enabled, floor.enabled);
        return life;
    }
    if (!thread->lossy && multiplexed)
        own.enabled = PT_MAX(own.enabled, life.enabled);
    return own;
}

static bool ended_incomplete(const struct pt_thread_table *table, struct pt_thread *thread)
{
    /* Ending any pause makes `own` work out how much was counted during it. */
    pt_counter_set_pause(&thread->own, false);
    bool read = thread->own.counters && pt_counter_set_read(&thread->own);
    PT_EACH (cell, &thread->own.cells)
        read &= !(cell->state & PT_INCOMPLETE);
    if (pt_thread_table_uses_shares(table, thread))
        return thread->shares_due;
    return thread->own.counters ? !read || !(thread->whole || thread->covered) : !thread->whole;
}

static void end(struct pt_thread_table *table, struct pt_thread *thread)
{
    /* The kernel reports an exit, before any code is mapped, when it stops counting a thread. */
    bool privileged = thread->loading && thread->exiting && table->counting->sees_execs;
    if (privileged)
        pt_counting_lack_from_now(table->counting, PT_INCIDENT_PRIVILEGED_EXEC);
    thread->lossy = ended_incomplete(table, thread) || privileged;
    for (size_t i = 0; i < table->slots; i++)
        thread->slots[i].life = last_reading(table, thread, i);
    if (thread->own.counters)
        table->counting->descriptors -= table->own_descriptors;
    pt_counter_set_deinit(&thread->own);
    table->counting->waiting_series += PT_MAX(table->slots, 1);
    thread->ended = true;
    remove_living(table, thread);
}

struct pt_error *pt_thread_table_find_vanished(struct pt_thread_table *table)
{
    PT_EACH (each, &table->living) {
        struct pt_thread *thread = *each;
        struct pt_task_state state;
        PT_TRY(pt_procfs_state(table->counting->kernel, (struct pt_task){thread->pid, thread->tid},
                               &state));
        thread->vanished = !state.letter || state.letter == 'Z';
    }
    return NULL;
}

void pt_thread_table_drop_ended(struct pt_thread_table *table)
{
    PT_EACH (thread, &table->all) {
        if ((*thread)->vanished && !(*thread)->ended)
            end(table, *thread);
        (*thread)->retired = (*thread)->ended;
    }
    pt_thread_table_prune(table);
    table->counting->waiting_series = 0;
}

void pt_thread_table_pause(struct pt_thread_table *table, bool paused)
{
    PT_EACH (each, &table->living) {
        struct pt_thread *thread = *each;
        pt_counter_set_pause(&thread->own, paused);
        if (!thread->own.counters && !thread->exiting && !thread->vanished) {
            thread->mixed = true;
            thread->whole = false;
        }
    }
}

static void see_exit(struct pt_thread_table *table, struct pt_thread *thread)
{
    struct pt_kernel *kernel = table->counting->kernel;
    if (!thread->exiting)
        thread->exit_seen_ns = kernel->now_ns(kernel);
    thread->exiting = true;
}

/* The caller of exec is the only thread that its process has left. */
static struct pt_thread *find_exec_caller(struct pt_thread_table *table, struct pt_thread *leader,
                                          int pid)
{
    if (leader)
        end(table, leader);
    PT_EACH (each, &table->living) {
        struct pt_thread *thread = *each;
        if (thread->pid != pid || thread->exiting)
            continue;
        remove_living(table, thread);
        thread->key = pid;
        add_living(table, thread);
        return thread;
    }
    return NULL;
}

static struct pt_error *see_birth(struct pt_thread_table *table, const struct pt_notice *notice,
                                  struct pt_thread **thread)
{
    uint64_t origin_ns = table->counting->origin_ns;
    PT_TRY(create(table, (struct pt_task){notice->pid, notice->tid},
                  notice->time_ns > origin_ns ? notice->time_ns - origin_ns : 1, thread));
    (*thread)->parent = notice->kind == PT_NOTICE_BIRTH ? notice->parent_pid : PT_ANY;
    const struct pt_thread *parent = find(table, notice->parent_tid);
    if (parent)
        memmove((*thread)->name, parent->name, sizeof parent->name);
    return NULL;
}

static void add_share(struct pt_thread *thread, const struct pt_notice *notice)
{
    struct pt_reading *life = &thread->slots[notice->slot].life;
    life->value += notice->share.value;
    life->enabled += notice->share.enabled;
    life->running += notice->share.running;
    thread->shares_due -= thread->shares_due > 0;
}

struct pt_error *pt_thread_table_apply(struct pt_thread_table *table,
                                       const struct pt_notice *notice)
{
    struct pt_thread *thread = find(table, notice->tid);
    switch (notice->kind) {
    case PT_NOTICE_BIRTH:
        if (table->counting->request->no_inherit)
            return NULL;
        if (thread) /* its tid is in use again, so its exit was lost */
            end(table, thread);
        return see_birth(table, notice, &thread);
    case PT_NOTICE_EXEC:
    case PT_NOTICE_NAME:
        if (notice->kind == PT_NOTICE_EXEC && (!thread || thread->exiting))
            thread = find_exec_caller(table, thread, notice->pid);
        if (thread) {
            memcpy(thread->name, notice->name, sizeof thread->name);
            thread->loading |= notice->kind == PT_NOTICE_EXEC;
        }
        return NULL;
    case PT_NOTICE_CODE:
        if (thread)
            thread->loading = false;
        return NULL;
    case PT_NOTICE_SHARE:
        if (!thread) {
            /* The notice of its birth was lost, so it may have lived through a pause. */
            PT_TRY(see_birth(table, notice, &thread));
            thread->mixed = table->counting->ever_paused;
            thread->whole = !table->counting->ever_on;
        }
        add_share(thread, notice);
        break;
    case PT_NOTICE_EXIT:
        break;
    }
    if (thread)
        see_exit(table, thread);
    if (thread && !thread->shares_due)
        end(table, thread);
    return NULL;
}

/* Without counters of its own a thread has no intervals, but it still has its totals. */
static struct pt_error *attach(struct pt_thread_table *table, struct pt_thread *thread)
{
    struct pt_counting *counting = table->counting;
    const struct pt_target target = {.cpu = PT_ANY, .tid = thread->key, .cgroup_fd = PT_ANY};
    struct pt_error *error = pt_counter_set_open_running(&thread->own, counting->list, &target);
    thread->tried = true;
    if (error && pt_error_kind(error) == PT_ERROR_MEMORY)
        return error;
    if (error) {
        thread->vanished = pt_error_errno(error) == ESRCH;
        pt_counter_set_deinit(&thread->own);
        pt_error_destroy(error);
        return NULL;
    }
    counting->descriptors += table->own_descriptors;
    thread->own.paused = !counting->on;
    return NULL;
}

struct pt_error *pt_thread_table_attach(struct pt_thread_table *table, bool *short_of_descriptors)
{
    PT_EACH (thread, &table->living) {
        if ((*thread)->tried || (*thread)->exiting)
            continue;
        *short_of_descriptors =
            !pt_descriptors_allow(table->counting->descriptors + table->own_descriptors);
        if (*short_of_descriptors)
            break;
        PT_TRY(attach(table, *thread));
    }
    return NULL;
}

void pt_thread_table_recheck(struct pt_thread_table *table)
{
    PT_EACH (thread, &table->living)
        if (!(*thread)->exiting &&
            pt_procfs_name(table->counting->kernel, (*thread)->key, (*thread)->name) == -ENOENT)
            see_exit(table, *thread);
}

void pt_thread_table_expire(struct pt_thread_table *table)
{
    uint64_t now_ns = table->counting->origin_ns + table->counting->now_ns;
    for (size_t i = table->living.len; i--;) {
        struct pt_thread *thread = table->living.at[i];
        if (thread->exiting && now_ns > thread->exit_seen_ns + SHARES_OVERDUE_NS)
            end(table, thread);
    }
}

void pt_thread_table_prune(struct pt_thread_table *table)
{
    size_t kept = 0;
    PT_EACH (thread, &table->all) {
        if ((*thread)->retired)
            destroy(*thread);
        else
            table->all.at[kept++] = *thread;
    }
    table->all.len = kept;
}
