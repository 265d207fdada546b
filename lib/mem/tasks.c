#include "lib/mem/tasks.h"

#include "lib/model/schema.h"

#include <string.h>

void pt_tasks_deinit(struct pt_tasks *tasks)
{
    PT_EACH (space, &tasks->spaces)
        pt_vec_deinit(&space->regions);
    pt_vec_deinit(&tasks->kernel.regions);
    pt_vec_deinit(&tasks->spaces);
    pt_vec_deinit(&tasks->threads);
    pt_keys_deinit(&tasks->tids);
    pt_keys_deinit(&tasks->pids);
}

/* How many regions end at or before the address. */
static size_t regions_below(const struct pt_space *space, uint64_t address)
{
    size_t below = 0;
    for (size_t count = space->regions.len; count;) {
        bool lower = space->regions.at[below + count / 2].end <= address;
        below += lower ? count / 2 + 1 : 0;
        count = (count - lower) / 2;
    }
    return below;
}

const struct pt_region *pt_space_find(const struct pt_space *space, uint64_t address)
{
    size_t i = regions_below(space, address);
    bool inside = i < space->regions.len && space->regions.at[i].start <= address;
    return inside ? &space->regions.at[i] : NULL;
}

static struct pt_error *resize(struct pt_tasks *tasks, struct pt_space *space, size_t count)
{
    size_t total = tasks->regions - space->regions.len + count;
    if (count > PT_MOST_SPACE_REGIONS || total > PT_MOST_REGIONS)
        return pt_fail(PT_ERROR_LIMIT, "more than %d mappings in one process, or %d in all",
                       PT_MOST_SPACE_REGIONS, PT_MOST_REGIONS);
    PT_TRY(pt_vec_resize(&space->regions, count));
    tasks->regions = total;
    return NULL;
}

/* The kernel does not report munmap, so a region lasts until another one covers it. */
static struct pt_error *add_region(struct pt_tasks *tasks, struct pt_space *space,
                                   struct pt_region region)
{
    size_t count = space->regions.len, first = regions_below(space, region.start), last = first;
    const struct pt_region *old = space->regions.at;
    while (last < count && old[last].start < region.end)
        last++;
    struct pt_region parts[3];
    size_t made = 0;
    if (first < last && old[first].start < region.start) {
        parts[made] = old[first];
        parts[made++].end = region.start;
    }
    parts[made++] = region;
    if (first < last && old[last - 1].end > region.end) {
        parts[made] = old[last - 1];
        parts[made].offset += region.end - parts[made].start;
        parts[made++].start = region.end;
    }
    size_t wanted = count - (last - first) + made;
    PT_TRY(resize(tasks, space, PT_MAX(count, wanted)));
    struct pt_region *at = space->regions.at;
    memmove(at + first + made, at + last, (count - last) * sizeof *at);
    memcpy(at + first, parts, made * sizeof *at);
    return resize(tasks, space, wanted);
}

static void drop_regions(struct pt_tasks *tasks, struct pt_space *space)
{
    tasks->regions -= space->regions.len;
    pt_vec_deinit(&space->regions);
}

static void join(struct pt_task *task)
{
    task->thread->space = task->space->number;
    task->space->threads++;
}

static void renew_space(struct pt_tasks *tasks, struct pt_task *task)
{
    drop_regions(tasks, task->space);
    *task->space = (struct pt_space){.number = ++tasks->last_space};
    join(task);
}

static struct pt_error *find(struct pt_tasks *tasks, const struct pt_activity *activity,
                             struct pt_task *task)
{
    uint32_t thread, space;
    PT_TRY(pt_keys_add(&tasks->pids, &activity->pid, sizeof activity->pid, &space));
    PT_TRY(pt_keys_add(&tasks->tids, &activity->tid, sizeof activity->tid, &thread));
    if (space == tasks->spaces.len)
        PT_TRY(pt_vec_push(&tasks->spaces, (struct pt_space){.number = ++tasks->last_space}));
    bool unknown = thread == tasks->threads.len;
    if (unknown)
        PT_TRY(pt_vec_resize(&tasks->threads, thread + 1));
    *task = (struct pt_task){&tasks->threads.at[thread], &tasks->spaces.at[space]};
    if (unknown || task->thread->pid != activity->pid || activity->kind == PT_ACTIVITY_FORK) {
        *task->thread = (struct pt_thread){activity->pid, activity->tid, .place = PT_NONE};
        if (!activity->tid)
            strcpy(task->thread->name, "swapper");
        join(task);
    }
    return NULL;
}

static struct pt_error *follow_fork(struct pt_tasks *tasks, const struct pt_activity *fork,
                                    struct pt_task *task)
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
    if (!parent || !parent->regions.len || !fork->parent.copies_maps)
        return NULL;
    PT_TRY(resize(tasks, task->space, parent->regions.len));
    memcpy(task->space->regions.at, parent->regions.at,
           parent->regions.len * sizeof *parent->regions.at);
    return NULL;
}

struct pt_error *pt_tasks_follow(struct pt_tasks *tasks, const struct pt_activity *activity,
                                 struct pt_task *task)
{
    PT_TRY(find(tasks, activity, task));
    switch (activity->kind) {
    case PT_ACTIVITY_MAP:
        return add_region(tasks, activity->region.flags & PT_MAP_KERNEL ? &tasks->kernel : task->space,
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
