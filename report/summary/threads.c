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
            if (threads->column_count == THREAD_COLUMNS || !frame->event_cells[i].present ||
                event->flags & PT_EVENT_NOT_SUPPORTED ||
                pt_name_matches("*-clock", event->name) != clock)
                continue;
            struct thread_column *column = &threads->columns[threads->column_count++];
            column->event = i;
            snprintf(column->name, sizeof column->name, "%s", event->name);
            snprintf(column->unit, sizeof column->unit, "%s", event->unit);
        }
    }
}

void threads_add(struct threads *threads, const struct pt_frame *frame, const char *label)
{
    threads->are_processes |= frame->place.tid < 0 && frame->place.pid > 0;
    if (frame->place.tid < 0 &&
        (frame->place.pid < 0 || !strcmp(frame->place.thread, PT_NAME_IDLE)))
        return;
    if (!threads->column_count)
        choose_columns(threads, frame);
    if (!threads->column_count)
        return;
    struct thread_row row = {0};
    snprintf(row.name, sizeof row.name, "%s", label);
    for (size_t i = 0; i < threads->column_count; i++)
        row.cells[i] = frame->event_cells[threads->columns[i].event];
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
