#include "report/summary/threads.h"

#include "lib/model/event_name.h"

#include <stdio.h>
#include <string.h>

static void choose_columns(struct threads *threads, const struct pt_frame *frame)
{
    /* CPU time is the best measure of busy, so it goes first. */
    for (int clock = 1; clock >= 0; clock--) {
        PT_EACH (used, &frame->used_events) {
            uint32_t i = *used;
            const struct pt_event *event = &frame->events[i];
            if (threads->column_count == TASK_COLUMNS || !frame->event_cells[i].present ||
                event->flags & (PT_EVENT_NOT_SUPPORTED | PT_EVENT_GAUGE) ||
                pt_name_matches("*-clock", event->name) != clock)
                continue;
            struct thread_column *column = &threads->columns[threads->column_count++];
            column->event = i;
            snprintf(column->name, sizeof column->name, "%s", event->name);
            snprintf(column->unit, sizeof column->unit, "%s", event->unit);
        }
    }
}

/* False for the idle task, for what no task could be given, and if there is nothing to show. */
static bool accept_task(struct threads *threads, const struct pt_frame *frame)
{
    const struct pt_place *place = &frame->place;
    if ((threads->are_processes ? place->pid : place->tid) < 0 ||
        (place->tid < 0 && !strcmp(place->thread, PT_NAME_IDLE)))
        return false;
    if (!threads->column_count)
        choose_columns(threads, frame);
    return threads->column_count > 0;
}

static struct pt_cell cell_of(const struct pt_frame *frame, const struct thread_column *column)
{
    return column->event < frame->event_count ? frame->event_cells[column->event]
                                              : (struct pt_cell){0};
}

struct pt_error *threads_add_interval(struct threads *threads, const struct pt_frame *frame,
                                      const char *label, struct pt_span time)
{
    if (!accept_task(threads, frame))
        return NULL;
    struct task_counts counts = {0};
    for (size_t i = 0; i < threads->column_count; i++) {
        const struct pt_cell cell = cell_of(frame, &threads->columns[i]);
        counts.values[i] = pt_cell_has_value(&cell) ? cell.value : 0;
        counts.flags[i] = !cell.present || cell.status >= PT_PARTIAL ? PT_POINT_MISSING
                          : cell.status == PT_SCALED                 ? PT_POINT_SCALED
                                                                     : 0;
    }
    return task_series_add(&threads->series, time, frame, label, &counts);
}

void threads_add(struct threads *threads, const struct pt_frame *frame, const char *label)
{
    if (!accept_task(threads, frame))
        return;
    threads->several_runs |= threads->run && threads->run != frame->run;
    threads->run = frame->run;
    struct thread_row row = {0};
    snprintf(row.name, sizeof row.name, "%s", label);
    for (size_t i = 0; i < threads->column_count; i++)
        row.cells[i] = cell_of(frame, &threads->columns[i]);
    row.rank = pt_cell_has_value(row.cells) ? row.cells->value : 0;
    threads->total += row.rank;
    size_t at = PT_MIN(threads->count, THREADS_SHOWN);
    threads->count++;
    for (; at && threads->rows[at - 1].rank < row.rank; at--)
        if (at < THREADS_SHOWN)
            threads->rows[at] = threads->rows[at - 1];
    if (at < THREADS_SHOWN)
        threads->rows[at] = row;
}
