#include "report/explain/silence.h"

#include "lib/base/parse.h"
#include "report/explain/changes.h"
#include "report/explain/who.h"

#include <math.h>
#include <string.h>

/* A task is steady if it has worked for these shares of the time, or for so long. */
#define SHARE_SO_FAR 0.5
#define SHARE_OF_RUN 0.2
#define STEADY_NS (60 * PT_SECOND)
#define LEAST_SILENCE_NS (PT_SECOND / 2)

enum {
    FEWEST_ACTIVE = 8, /* intervals */
    FIRST_MOST_TASKS = 4096,
    KERNEL_THREADS_PARENT = 2,
};

struct silence_task {
    const char *name, *scope; /* NULL until it has worked often enough to be judged */
    const char *event, *unit;
    uint32_t event_id;
    int32_t pid, tid;
    /* Of the stretch in which it has been working. Intervals are given by their number. */
    uint64_t active, last, longest_gap;
    struct pt_span span;
    double sum;
    uint64_t summed_ns;  /* the time that `sum` is for */
    uint64_t counted_ns; /* that of the run, when it last worked */
};

void silence_deinit(struct silence *silence)
{
    pt_keys_deinit(&silence->keys);
    pt_vec_deinit(&silence->tasks);
    pt_arena_deinit(&silence->labels);
    pt_keys_deinit(&silence->names);
    pt_buf_deinit(&silence->key);
}

static double log_choose(double all, double some)
{
    int sign;
    return lgamma_r(all + 1, &sign) - lgamma_r(some + 1, &sign) - lgamma_r(all - some + 1, &sign);
}

static bool is_steady(const struct silence *silence, const struct silence_task *task)
{
    uint64_t worked_ns = task->span.end_ns - task->span.start_ns;
    return task->active >= FEWEST_ACTIVE && task->summed_ns &&
           (worked_ns >= STEADY_NS ||
            (double)worked_ns >=
                SHARE_SO_FAR * (double)(task->span.end_ns - silence->first.start_ns));
}

/*
 * If a task wakes at random, the chance that a gap is m times the longest of k earlier ones is 1 in
 * (k + m choose k). Every gap of every task has that chance.
 */
static bool is_too_long(const struct silence *silence, const struct silence_task *task,
                        uint64_t gap)
{
    double gaps = (double)task->active - 1, times = (double)gap / (double)task->longest_gap;
    return times >= 2 && log_choose(gaps + times, gaps) >=
                             log(gaps * (double)silence->candidates * 10 / EXPLAIN_RISK);
}

/* `until_ns` is when it worked again, or the run's end. */
static struct pt_error *judge(struct silence *silence, const struct silence_task *task,
                              uint64_t gap, uint64_t until_ns, bool *silent)
{
    *silent = until_ns >= task->span.end_ns + LEAST_SILENCE_NS && is_steady(silence, task) &&
              is_too_long(silence, task, gap);
    if (!*silent)
        return NULL;
    uint64_t slot_ns = silence->counted_ns / silence->interval + 1;
    struct explain_row row = {
        .shape = until_ns == silence->now.end_ns ? EXPLAIN_SHIFT : EXPLAIN_DIP,
        .timeline = silence->timeline,
        .span = {task->span.end_ns, until_ns},
        .usual_span = task->span,
        .slack_ns = (task->longest_gap + 1) * slot_ns,
        .slot_ns = slot_ns,
        .scope = task->scope,
        .name = task->event,
        .unit = task->unit,
        .id = {PT_NONE, PT_NONE},
        .known = known_series(task->event, false),
        .is_rate = true,
        .is_silence = true,
        .usual = task->sum * PT_SECOND / (double)task->summed_ns,
        .who = {task->name, task->pid, task->tid, .share = 1},
    };
    changes_weigh(&row);
    row.matters = true;
    struct pt_arena *arena = &silence->timelines->result->arena;
    PT_TRY(pt_arena_keep(arena, &row.scope));
    PT_TRY(pt_arena_keep(arena, &row.name));
    PT_TRY(pt_arena_keep(arena, &row.unit));
    PT_TRY(pt_arena_keep(arena, &row.who.name));
    return pt_vec_push(silence->rows, row);
}

struct pt_error *silence_finish(struct silence *silence)
{
    PT_EACH (task, &silence->tasks)
        PT_TRY(
            judge(silence, task, silence->interval - task->last, silence->now.end_ns, &(bool){0}));
    double run_ns = (double)(silence->now.end_ns - silence->first.start_ns);
    explain_rows *rows = silence->rows;
    size_t kept = silence->earlier_rows;
    for (size_t i = kept; i < rows->len; i++) {
        struct explain_row row = rows->at[i];
        double worked_ns = (double)(row.usual_span.end_ns - row.usual_span.start_ns);
        /* The longer it had worked, the less it looks like a job that was done. */
        row.importance = row.importance / 2 + 0.3 + 0.7 * worked_ns / run_ns;
        if (worked_ns >= fmin(STEADY_NS, SHARE_OF_RUN * run_ns))
            rows->at[kept++] = row;
    }
    rows->len = silence->earlier_rows = kept;
    pt_keys_deinit(&silence->keys);
    pt_arena_deinit(&silence->labels);
    silence->tasks.len = silence->candidates = 0;
    return NULL;
}

static struct pt_error *keep_labels(struct silence *silence, struct silence_task *task)
{
    PT_TRY(pt_arena_keep(&silence->labels, &task->name));
    return pt_arena_keep(&silence->labels, &task->scope);
}

static struct pt_error *forget_passing(struct silence *silence)
{
    struct pt_keys all = silence->keys;
    struct pt_arena labels = silence->labels;
    struct pt_error *error = NULL;
    size_t kept = 0;
    silence->keys = (struct pt_keys){0};
    silence->labels = (struct pt_arena){0};
    for (size_t i = 0; !error && i < silence->tasks.len; i++) {
        struct silence_task *task = &silence->tasks.at[i];
        if (!is_steady(silence, task) && silence->interval - task->last > task->active)
            continue;
        error =
            pt_keys_add(&silence->keys, all.list.at[i].bytes, all.list.at[i].size, &(uint32_t){0});
        if (!error && task->name)
            error = keep_labels(silence, task);
        silence->tasks.at[kept++] = *task;
    }
    silence->tasks.len = kept;
    silence->most_tasks = 2 * kept;
    pt_keys_deinit(&all);
    pt_arena_deinit(&labels);
    return error;
}

static struct pt_error *find_task(struct silence *silence, const struct pt_frame *frame,
                                  struct silence_task **task)
{
    const struct pt_place *place = &frame->place;
    if (silence->tasks.len >= PT_MAX(silence->most_tasks, FIRST_MOST_TASKS))
        PT_TRY(forget_passing(silence));
    const int64_t ids[] = {place->pid, place->tid, (int64_t)place->born_ns};
    silence->key.len = 0;
    pt_buf_add(&silence->key, ids, sizeof ids);
    pt_buf_puts(&silence->key, place->cgroup);
    PT_TRY(pt_buf_check(&silence->key));
    uint32_t number;
    PT_TRY(pt_keys_add(&silence->keys, silence->key.at, silence->key.len, &number));
    if (number == silence->tasks.len)
        PT_TRY(pt_vec_push(&silence->tasks,
                           (struct silence_task){.pid = place->pid, .tid = place->tid}));
    *task = &silence->tasks.at[number];
    return NULL;
}

/* The first event that shows work. A count that is missing may have been work too. */
static const struct pt_frame_row *find_work(const struct pt_frame *frame)
{
    PT_EACH (row, &frame->rows) {
        const struct pt_cell *cell = row->cell;
        if (cell->present && pt_row_adds_up(row) && !pt_row_is_context(row) &&
            (pt_cell_has_value(cell) ? cell->value > 0 || cell->status == PT_PARTIAL
                                     : cell->incident))
            return row;
    }
    return NULL;
}

static struct pt_error *advance(struct silence *silence, const struct pt_frame *frame,
                                uint32_t timeline, struct pt_span span)
{
    if (frame->run != silence->run) {
        PT_TRY(silence_finish(silence));
        silence->run = frame->run;
        silence->timeline = timeline;
        silence->interval = silence->counted_ns = 0;
        silence->first = span;
    }
    if (!silence->interval || span.end_ns > silence->now.end_ns) {
        silence->interval++;
        silence->counted_ns += frame->duration_ns;
    }
    silence->now = span;
    return NULL;
}

/* Its rate will be given in the event that showed its first work. */
static struct pt_error *begin_work(struct silence *silence, const struct pt_frame *frame,
                                   const struct pt_frame_row *work, struct silence_task *task)
{
    *task = (struct silence_task){.event = work->name,
                                  .unit = work->unit,
                                  .event_id = work->id,
                                  .pid = task->pid,
                                  .tid = task->tid,
                                  .span = silence->now,
                                  .counted_ns = silence->counted_ns - frame->duration_ns};
    PT_TRY(pt_keys_intern(&silence->names, &task->event, &(uint32_t){0}));
    return pt_keys_intern(&silence->names, &task->unit, &(uint32_t){0});
}

static struct pt_error *add_work(struct silence *silence, const struct pt_frame *frame,
                                 struct silence_task *task)
{
    /* It did nothing since it last worked. */
    task->summed_ns += silence->counted_ns - frame->duration_ns - task->counted_ns;
    PT_EACH (row, &frame->rows) {
        if (row->id != task->event_id || !pt_cell_has_value(row->cell))
            continue;
        task->sum += row->cell->value;
        task->summed_ns += frame->duration_ns;
    }
    task->counted_ns = silence->counted_ns;
    task->last = silence->interval;
    task->span.end_ns = silence->now.end_ns;
    if (++task->active != FEWEST_ACTIVE)
        return NULL;
    silence->candidates++;
    task->name = *frame->place.thread ? frame->place.thread : frame->scope;
    task->scope = frame->scope;
    return keep_labels(silence, task);
}

struct pt_error *silence_add(void *context, const struct pt_frame *frame)
{
    struct silence *silence = context;
    PT_TRY(timelines_admit(silence->timelines, frame));
    struct pt_span span;
    uint32_t timeline = timelines_locate(silence->timelines, frame, &span);
    if (timeline == PT_NONE || !frame->duration_ns)
        return NULL;
    PT_TRY(advance(silence, frame, timeline, span));
    const struct pt_place *place = &frame->place;
    const struct pt_frame_row *work = find_work(frame);
    /* The kernel passes its own work from thread to thread. */
    if (!work || !who_is_somebody(place) || !place->pid || place->parent == KERNEL_THREADS_PARENT ||
        !strncmp(place->thread, "kworker/", 8))
        return NULL;
    struct silence_task *task;
    PT_TRY(find_task(silence, frame, &task));
    uint64_t gap = silence->interval - task->last;
    bool silent = !task->active;
    if (!silent)
        PT_TRY(judge(silence, task, gap - 1, span.start_ns, &silent));
    if (silent)
        PT_TRY(begin_work(silence, frame, work, task));
    else
        task->longest_gap = PT_MAX(task->longest_gap, gap);
    return add_work(silence, frame, task);
}
