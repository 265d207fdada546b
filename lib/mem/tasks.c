#include "lib/mem/tasks.h"

#include "lib/model/schema.h"

#include <string.h>

void pt_mem_tasks_deinit(struct pt_mem_tasks *tasks)
{
    PT_EACH (space, &tasks->spaces)
        pt_regions_deinit(&space->regions);
    pt_regions_deinit(&tasks->kernel.regions);
    pt_vec_deinit(&tasks->spaces);
    pt_vec_deinit(&tasks->threads);
    pt_keys_deinit(&tasks->tids);
    pt_keys_deinit(&tasks->pids);
}

static void drop_regions(struct pt_mem_tasks *tasks, struct pt_space *space)
{
    tasks->regions -= space->regions.len;
    pt_regions_deinit(&space->regions);
}

static struct pt_error *add_region(struct pt_mem_tasks *tasks, struct pt_space *space,
                                   struct pt_region region)
{
    size_t others = tasks->regions - space->regions.len;
    PT_TRY(pt_regions_add(&space->regions, region));
    tasks->regions = others + space->regions.len;
    return NULL;
}

static void join(struct pt_mem_task *task)
{
    task->thread->space = task->space->number;
    task->space->threads++;
}

static void renew_space(struct pt_mem_tasks *tasks, struct pt_mem_task *task)
{
    drop_regions(tasks, task->space);
    *task->space = (struct pt_space){.number = ++tasks->last_space};
    join(task);
}

static struct pt_error *find(struct pt_mem_tasks *tasks, const struct pt_activity *activity,
                             struct pt_mem_task *task)
{
    uint32_t thread, space;
    PT_TRY(pt_keys_add(&tasks->pids, &activity->pid, sizeof activity->pid, &space));
    PT_TRY(pt_keys_add(&tasks->tids, &activity->tid, sizeof activity->tid, &thread));
    if (space == tasks->spaces.len)
        PT_TRY(pt_vec_push(&tasks->spaces, (struct pt_space){.number = ++tasks->last_space}));
    bool unknown = thread == tasks->threads.len;
    if (unknown)
        PT_TRY(pt_vec_resize(&tasks->threads, thread + 1));
    *task = (struct pt_mem_task){&tasks->threads.at[thread], &tasks->spaces.at[space]};
    if (unknown || task->thread->pid != activity->pid || activity->kind == PT_ACTIVITY_FORK) {
        *task->thread = (struct pt_mem_thread){activity->pid, activity->tid, .place = PT_NONE};
        if (!activity->tid)
            strcpy(task->thread->name, "swapper");
        join(task);
    }
    return NULL;
}

static struct pt_error *follow_fork(struct pt_mem_tasks *tasks, const struct pt_activity *fork,
                                    struct pt_mem_task *task)
{
    uint32_t thread = pt_keys_find(&tasks->tids, &fork->parent.tid, sizeof fork->parent.tid);
    uint32_t space = pt_keys_find(&tasks->pids, &fork->parent.pid, sizeof fork->parent.pid);
    task->thread->born_ns = fork->time_ns;
    if (thread != PT_NONE)
        memmove(task->thread->name, tasks->threads.at[thread].name, PT_COMM_BYTES);
    if (fork->pid != fork->tid || fork->pid == fork->parent.pid)
        return NULL;
    renew_space(tasks, task);
    const struct pt_space *parent = space == PT_NONE ? NULL : &tasks->spaces.at[space];
    if (parent && fork->parent.copies_maps)
        PT_TRY(pt_regions_copy(&task->space->regions, &parent->regions));
    tasks->regions += task->space->regions.len;
    return NULL;
}

struct pt_error *pt_mem_tasks_follow(struct pt_mem_tasks *tasks, const struct pt_activity *activity,
                                     struct pt_mem_task *task)
{
    if (tasks->regions > PT_MOST_REGIONS)
        return pt_fail(PT_ERROR_LIMIT, "more than %d mappings at once, which is the limit",
                       PT_MOST_REGIONS);
    PT_TRY(find(tasks, activity, task));
    switch (activity->kind) {
    case PT_ACTIVITY_MAP:
        return add_region(tasks,
                          activity->region.flags & PT_MAP_KERNEL ? &tasks->kernel : task->space,
                          activity->region);
    case PT_ACTIVITY_FORK:
        return follow_fork(tasks, activity, task);
    case PT_ACTIVITY_EXEC:
    case PT_ACTIVITY_NAME:
        if (activity->kind == PT_ACTIVITY_EXEC)
            renew_space(tasks, task);
        memcpy(task->thread->name, activity->name, PT_COMM_BYTES);
        return NULL;
    case PT_ACTIVITY_EXIT:
        if (task->thread->space == task->space->number && !--task->space->threads)
            drop_regions(tasks, task->space);
        task->thread->space = 0;
        return NULL;
    default:
        return NULL;
    }
}
