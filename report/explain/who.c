#include "report/explain/who.h"

#include "lib/base/parse.h"
#include "lib/model/event_name.h"

#include <math.h>
#include <string.h>

#define MOST 0.5 /* of a change */
#define SHORT_LIFE_NS PT_SECOND

enum side {
    USUAL, /* its first part */
    DURING = WHO_USUAL_PARTS,
    NEITHER
};

enum {
    COMPARED_SLOTS = 60,
    MOST_TASKS = 1 << 16,
    MOST_GENERATIONS = 32,
};

/* A process, which includes its threads; or a thread; or a cgroup. */
struct who_task {
    const char *name;
    int32_t pid, tid, parent;
    bool is_short_lived, is_idle, is_outside;
    double sums[WHO_MOST_ROWS][NEITHER];
    /* Of the row that is being divided. */
    double own, with_children;
    uint32_t children;
    bool has_parent; /* that counts it as its own */
};

void who_init(struct who *who, struct explain_finding *finding)
{
    const struct explain_row *lead = finding->rows.at;
    *who = (struct who){finding, lead->span, lead->usual_span};
    uint64_t length_ns = COMPARED_SLOTS * lead->slot_ns;
    if (lead->shape == EXPLAIN_SHIFT)
        who->during.end_ns = PT_MIN(who->during.end_ns, who->during.start_ns + length_ns);
    if (who->usual.end_ns - who->usual.start_ns <= length_ns)
        return;
    if (who->usual.start_ns >= who->during.end_ns)
        who->usual.end_ns = who->usual.start_ns + length_ns;
    else
        who->usual.end_ns = PT_MAX(who->usual.start_ns + length_ns,
                                   PT_MIN(who->usual.end_ns, who->during.start_ns));
    who->usual.start_ns = who->usual.end_ns - length_ns;
}

void who_deinit(struct who *who)
{
    pt_keys_deinit(&who->keys);
    pt_vec_deinit(&who->tasks);
    pt_keys_deinit(&who->names);
}

static enum known_driver driver_of(const struct pt_frame_row *row)
{
    for (enum known_driver driver = 0; driver < DRIVERS; driver++)
        if (known_figure(driver) && !strcmp(row->name, known_figure(driver)))
            return driver;
    struct pt_event_name name;
    pt_event_name_parse(&name, row->name, "");
    return pt_event_name_is_clock(&name) ? DRIVER_CPU_TIME : DRIVER_NONE;
}

/* What a task adds to each driver in one interval. A level counts for as long as it lasted. */
static struct pt_error *read_drivers(struct who_drivers *drivers, const struct pt_frame *frame,
                                     double amounts[DRIVERS])
{
    PT_EACH (row, &frame->rows) {
        if (!row->event || !pt_cell_has_value(row->cell))
            continue;
        PT_TRY(pt_vec_resize(&drivers->of_row, PT_MAX(drivers->of_row.len, row->id + 1)));
        uint8_t *driver = &drivers->of_row.at[row->id];
        *driver = *driver ? *driver : (uint8_t)driver_of(row);
        double seconds = pt_row_adds_up(row) ? 1 : (double)frame->duration_ns / PT_SECOND;
        if (*driver != DRIVER_NONE && amounts[*driver] == 0)
            amounts[*driver] = row->cell->value * seconds;
    }
    return NULL;
}

static double amount_of(const struct explain_row *row, const struct pt_frame *frame,
                        const double amounts[DRIVERS])
{
    if (row->known->driver != DRIVER_SAME)
        return amounts[row->known->driver];
    PT_EACH (same, &frame->rows)
        if (same->id == row->id.row && pt_row_adds_up(same) && pt_cell_has_value(same->cell))
            return same->cell->value;
    return 0;
}

struct key {
    int32_t pid, tid;
};

/* Past the limit, a new process counts as its parent, and anything else as nobody. */
static struct pt_error *find_task(struct who *who, const struct pt_frame *frame, int32_t tid,
                                  struct who_task **task)
{
    const struct pt_place *place = &frame->place;
    struct key key = {place->pid, tid};
    bool has_id = place->pid > 0 || tid > 0;
    const void *bytes = has_id ? (const void *)&key : frame->scope;
    size_t size = has_id ? sizeof key : strlen(frame->scope);
    uint32_t number = pt_keys_find(&who->keys, bytes, size);
    if (number == PT_NONE && who->tasks.len < MOST_TASKS) {
        PT_TRY(pt_keys_add(&who->keys, bytes, size, &number));
        PT_TRY(pt_vec_push(&who->tasks, (struct who_task){"", key.pid, key.tid, PT_ANY}));
    }
    if (number == PT_NONE) {
        number = tid > 0
                     ? PT_NONE
                     : pt_keys_find(&who->keys, &(struct key){place->parent, PT_ANY}, sizeof key);
        *task = number == PT_NONE ? NULL : &who->tasks.at[number];
        return NULL;
    }
    *task = &who->tasks.at[number];
    if (*(*task)->name && tid != place->tid && place->tid != place->pid)
        return NULL;
    const char *name = *place->thread ? place->thread : frame->scope;
    if (strcmp((*task)->name, name) != 0) {
        PT_TRY(pt_keys_intern(&who->names, &name, &(uint32_t){0}));
        (*task)->name = name;
    }
    (*task)->parent = place->parent;
    (*task)->is_idle = !place->pid && !strcmp(place->thread, PT_NAME_IDLE);
    (*task)->is_outside = !place->pid && !strcmp(place->thread, PT_NAME_OUTSIDE);
    (*task)->is_short_lived = place->born_ns && frame->start_ns < place->born_ns + SHORT_LIFE_NS;
    return NULL;
}

static bool contains(struct pt_span range, struct pt_span span)
{
    uint64_t middle_ns = span.start_ns + (span.end_ns - span.start_ns) / 2;
    return middle_ns >= range.start_ns && middle_ns < range.end_ns;
}

static enum side side_of(const struct who *who, const struct pt_frame *frame, struct pt_span span)
{
    if (!who_is_somebody(&frame->place))
        return NEITHER;
    if (contains(who->during, span))
        return DURING;
    uint64_t part_ns = (who->usual.end_ns - who->usual.start_ns) / WHO_USUAL_PARTS;
    enum side side = USUAL;
    while (side + 1 < DURING && span.start_ns >= who->usual.start_ns + (side + 1) * part_ns)
        side++;
    return contains(who->usual, span) ? side : NEITHER;
}

static struct pt_error *add(struct who *who, struct who_drivers *drivers,
                            const struct pt_frame *frame, enum side side, bool is_born)
{
    double amounts[DRIVERS] = {[DRIVER_BIRTHS] = is_born};
    PT_TRY(read_drivers(drivers, frame, amounts));
    const explain_rows *rows = &who->finding->rows;
    /* A thread counts for itself, and for its process. */
    bool has_both = frame->place.tid > 0 && frame->place.pid > 0;
    for (int i = 0; i <= has_both; i++) {
        struct who_task *task;
        PT_TRY(find_task(who, frame, i ? PT_ANY : frame->place.tid, &task));
        for (size_t k = 0; task && k < PT_MIN(rows->len, WHO_MOST_ROWS); k++)
            task->sums[k][side] += amount_of(&rows->at[k], frame, amounts);
    }
    return NULL;
}

struct pt_error *who_add(struct who *who, struct who_drivers *drivers, const struct pt_frame *frame,
                         struct pt_span span)
{
    enum side side = side_of(who, frame, span);
    if (side == NEITHER)
        return NULL;
    if (span.end_ns > who->seen_until_ns)
        who->seconds[side] += (double)frame->duration_ns / PT_SECOND;
    who->seen_until_ns = span.end_ns;
    uint64_t born_ns = frame->place.born_ns;
    return add(who, drivers, frame, side, born_ns > frame->start_ns && born_ns <= frame->end_ns);
}

struct pt_error *who_add_figures(struct who *who, struct who_drivers *drivers,
                                 const struct pt_frame *frame, struct pt_span span)
{
    enum side side = side_of(who, frame, span);
    return side == NEITHER ? NULL : add(who, drivers, frame, side, false);
}

static bool is_part_of_process(const struct who_task *task)
{
    return task->tid > 0 && task->pid > 0;
}

static double sum_of(const double *values, enum side first, enum side end)
{
    double sum = 0;
    for (enum side side = first; side < end; side++)
        sum += values[side];
    return sum;
}

/*
 * Sets each task's part of the row's change against those parts of the usual time, and returns the
 * whole. Another figure than the row's own may be taken from other tasks, as CPU time is on a full
 * machine. Then only gains are added up.
 */
static double find_parts(struct who *who, size_t index, enum side first, enum side end)
{
    const struct explain_row *row = &who->finding->rows.at[index];
    double sign = explain_is_fall(row) ? -1 : 1, whole = 0,
           seconds = sum_of(who->seconds, first, end);
    bool is_own = row->known->driver == DRIVER_SAME || !row->is_context;
    PT_EACH (task, &who->tasks) {
        const double *sums = task->sums[index];
        bool idles = task->is_idle || (task->is_outside && row->known->driver == DRIVER_CPU_TIME);
        double change = sums[DURING] / who->seconds[DURING] - sum_of(sums, first, end) / seconds;
        task->own = idles ? 0 : sign * change;
        task->with_children = task->own;
        task->children = 0;
    }
    PT_EACH (task, &who->tasks) {
        if (is_part_of_process(task))
            continue;
        const struct who_task *top = task;
        for (int i = 0; i < MOST_GENERATIONS && top->is_short_lived; i++) {
            uint32_t number =
                pt_keys_find(&who->keys, &(struct key){top->parent, PT_ANY}, sizeof(struct key));
            if (number == PT_NONE || &who->tasks.at[number] == task)
                break;
            struct who_task *parent = &who->tasks.at[number];
            parent->with_children += task->own;
            parent->children += task->own != 0;
            top = parent;
        }
        task->has_parent = top != task;
    }
    PT_EACH (task, &who->tasks)
        if (!is_part_of_process(task) && !task->has_parent)
            whole += is_own ? task->with_children : fmax(0, task->with_children);
    return whole;
}

/*
 * What the tasks' parts are shares of, or 0. The machine's figures also move with tasks that were
 * not recorded, and ours always move a little.
 */
static double whole_change(const struct explain_row *row, double of_tasks)
{
    static const double least[DRIVERS] = {[DRIVER_CPU_TIME] = 50, /* ms a second */
                                          [DRIVER_MEMORY] = 20e6,
                                          [DRIVER_READ] = 1e5,
                                          [DRIVER_WRITTEN] = 1e5};
    const struct known_series *known = row->known;
    if (!row->is_context)
        return of_tasks;
    if (known->driver == DRIVER_BIRTHS ||
        (known->style == STYLE_BYTES && row->is_rate == (known->driver != DRIVER_MEMORY)))
        return fmax(of_tasks, fabs(row->value - row->usual));
    return of_tasks >= least[known->driver] ? of_tasks : 0;
}

/* The smallest that has most of it: a thread before its process, a child before its parent. */
static const struct who_task *choose(const struct who *who, double whole)
{
    const struct who_task *best = NULL;
    PT_EACH (task, &who->tasks) {
        if (!(whole > 0) || task->with_children < MOST * whole || !task->pid)
            continue;
        int smaller = best ? is_part_of_process(task) - is_part_of_process(best) : 1;
        smaller = smaller ? smaller
                          : (task->children < best->children) - (task->children > best->children);
        if (smaller > 0 || (!smaller && task->with_children > best->with_children))
            best = task;
    }
    return best;
}

/* A task that only had a burst in the usual time does not account for a fall. */
static bool was_steady(struct who *who, size_t index, const struct who_task *task)
{
    double least = task->with_children / 4;
    for (enum side part = USUAL; part < DURING; part++) {
        if (!(who->seconds[part] > 0))
            continue;
        find_parts(who, index, part, part + 1);
        if (task->with_children < least)
            return false;
    }
    return true;
}

static struct explain_who find_who(struct who *who, size_t index)
{
    const struct explain_row *row = &who->finding->rows.at[index];
    double whole = whole_change(row, find_parts(who, index, USUAL, DURING));
    const struct who_task *task = choose(who, whole);
    if (!task)
        return (struct explain_who){0};
    const struct explain_who found = {task->name, task->pid, task->tid, task->children,
                                      fmin(1, task->with_children / whole)};
    return explain_is_fall(row) && !was_steady(who, index, task) ? (struct explain_who){0} : found;
}

/* The time that is compared is that of the first row, and another may be of a later moment. */
static bool is_at_same_time(const struct who *who, struct pt_span span)
{
    struct pt_span during = who->during;
    double shared =
        (double)PT_MIN(during.end_ns, span.end_ns) - (double)PT_MAX(during.start_ns, span.start_ns);
    return shared >=
           MOST * (double)PT_MIN(during.end_ns - during.start_ns, span.end_ns - span.start_ns);
}

struct pt_error *who_finish(struct who *who, struct pt_arena *arena)
{
    struct explain_finding *finding = who->finding;
    bool can_compare = who->seconds[DURING] > 0 && sum_of(who->seconds, USUAL, DURING) > 0;
    for (size_t i = 0; can_compare && i < PT_MIN(finding->rows.len, WHO_MOST_ROWS); i++) {
        struct explain_row *row = &finding->rows.at[i];
        if (row->is_silence || (i && !is_at_same_time(who, row->span)))
            continue;
        row->who = find_who(who, i);
        if (row->who.name)
            PT_TRY(pt_arena_keep(arena, &row->who.name));
    }
    return NULL;
}
