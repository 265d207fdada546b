/*
 * Counts a command, or the tasks of -p and -t, as one total. Each initial thread gets inherited
 * counters, and reading one gives the sum over that thread and its descendants, living and dead. So
 * nothing has to be done when threads start or end.
 */
#include "record/targets/contention.h"
#include "record/targets/counter_set.h"
#include "record/targets/exec_watch.h"
#include "record/targets/parts.h"

struct tasks {
    struct pt_part part;
    struct pt_counting *counting;
    PT_VEC(struct pt_counter_set) sets; /* by root, until attaching is over */
    struct pt_exec_watch execs;
    bool uncontended, warned_of_contention;
};

static struct pt_error *describe(struct pt_part *part)
{
    struct tasks *tasks = (struct tasks *)part;
    uint32_t place;
    PT_TRY(pt_counting_add_place(tasks->counting, PT_PLACE_ANYWHERE, &place));
    PT_EACH (set, &tasks->sets)
        PT_TRY(pt_counter_set_describe(set, tasks->counting, place));
    return NULL;
}

static struct pt_error *enable(struct pt_part *part, bool on)
{
    PT_EACH (set, &((struct tasks *)part)->sets)
        pt_counter_set_pause(set, !on);
    return NULL;
}

static void read_all(struct pt_part *part)
{
    PT_EACH (set, &((struct tasks *)part)->sets)
        pt_counter_set_read(set);
}

static struct pt_error *service(struct pt_part *part)
{
    return pt_exec_watch_update(&((struct tasks *)part)->execs);
}

static void warn_of_contention(struct tasks *tasks, const struct pt_counter_set *set)
{
    if (tasks->warned_of_contention || !set->counters || !pt_counters_were_contended(set->counters))
        return;
    /* Contention during a pause loses nothing. */
    PT_EACH (cell, &set->cells)
        tasks->warned_of_contention |= cell->state & PT_INCOMPLETE;
    if (tasks->warned_of_contention)
        pt_warn(tasks->counting->log,
                "some counts are missing: another program took the hardware counters for a while. "
                "Stop it, or count fewer events");
}

static struct pt_error *publish(struct pt_part *part, bool last)
{
    struct tasks *tasks = (struct tasks *)part;
    PT_TRY(service(part));
    bool lacking = pt_counting_is_lacking(tasks->counting);
    PT_EACH (set, &tasks->sets) {
        if (last && (tasks->counting->waited || pt_counter_set_is_behind(set)))
            pt_counter_set_read_again(set);
        warn_of_contention(tasks, set);
        PT_EACH (cell, &set->cells)
            cell->state |= lacking ? PT_INCOMPLETE : 0;
        pt_counter_set_publish(set, tasks->counting);
    }
    return NULL;
}

static void close_all(struct pt_part *part)
{
    struct tasks *tasks = (struct tasks *)part;
    PT_EACH (set, &tasks->sets)
        pt_counter_set_deinit(set);
    pt_exec_watch_deinit(&tasks->execs);
    pt_vec_deinit(&tasks->sets);
    free(tasks);
}

static struct pt_error *add_task(struct pt_part *part, struct pt_task task, uint32_t root)
{
    struct tasks *tasks = (struct tasks *)part;
    const struct pt_counting *counting = tasks->counting;
    struct pt_target target = pt_counting_task(counting, task.tid, !counting->request->no_inherit);
    target.uncontended = tasks->uncontended;
    PT_TRY(pt_vec_resize(&tasks->sets, root + 1));
    PT_TRY(pt_exec_watch_add(&tasks->execs, task.tid, root));
    return pt_counter_set_open_running(&tasks->sets.at[root], counting->list, &target);
}

static void drop_task(struct pt_part *part, uint32_t root)
{
    struct tasks *tasks = (struct tasks *)part;
    pt_exec_watch_drop(&tasks->execs, root);
    if (root < tasks->sets.len)
        pt_counter_set_deinit(&tasks->sets.at[root]);
}

/* Drops the empty sets, of which attaching can leave many: each snapshot visits them all. */
static struct pt_error *attached(struct pt_part *part)
{
    struct tasks *tasks = (struct tasks *)part;
    size_t kept = 0;
    PT_EACH (set, &tasks->sets)
        if (set->counters)
            tasks->sets.at[kept++] = *set;
    tasks->sets.len = kept;
    return NULL;
}

struct pt_error *pt_tasks_open(struct pt_counting *counting, struct pt_part **part)
{
    struct pt_target typical = pt_counting_task(counting, 0, false);
    PT_TRY(pt_contention_is_absent(counting, &typical.uncontended));
    struct tasks *tasks = calloc(1, sizeof *tasks);
    if (!tasks)
        return pt_fail_memory();
    tasks->part = (struct pt_part){
        .describe = describe,
        .enable = enable,
        .read = read_all,
        .publish = publish,
        .close = close_all,
        .service = service,
        .add_task = add_task,
        .drop_task = drop_task,
        .attached = attached,
        .task_descriptors = pt_counters_descriptors(counting->list, &typical),
    };
    tasks->counting = counting;
    tasks->uncontended = typical.uncontended;
    *part = &tasks->part;
    return pt_exec_watch_init(&tasks->execs, counting);
}
