#include "report/html/threads.h"

#include "lib/model/event_name.h"
#include "report/html/page.h"

#include <stdio.h>
#include <string.h>

static void choose_columns(struct threads *threads, const struct pt_frame *frame)
{
    /* CPU time is the best measure of busy, so it goes first. */
    for (int clock = 1; clock >= 0; clock--) {
        for (uint32_t i = 0; i < frame->event_count; i++) {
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

void threads_add(struct threads *threads, const struct pt_frame *frame)
{
    if (frame->place.tid < 0)
        return;
    if (!threads->column_count)
        choose_columns(threads, frame);
    if (!threads->column_count)
        return;
    struct thread_row row = {0};
    snprintf(row.name, sizeof row.name, "%s", frame->scope);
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

static void write_row(struct pt_buf *buf, const struct threads *threads,
                      const struct thread_row *row)
{
    double share = threads->total > 0 ? 100 * row->rank / threads->total : 0;
    html_put(buf, "<tr><th>%s</th><td class=\"share\">", row->name);
    if (pt_cell_has_value(row->cells))
        html_put(buf, "<span>%.1f%%</span><div><i style=\"width:%.1f%%\"></i></div>", share, share);
    pt_buf_puts(buf, "</td>");
    for (size_t i = 0; i < threads->column_count; i++) {
        const struct pt_cell *cell = &row->cells[i];
        char text[PT_NUMBER_BYTES];
        struct value value = value_of_cell(cell);
        html_put(buf, "<td class=\"number\">%s", value_for_people(&value, text));
        if (cell->present && cell->status != PT_MEASURED && cell->status != PT_IDLE)
            html_put(buf, " <small>%s</small>", pt_status_name(cell->status));
        pt_buf_puts(buf, "</td>");
    }
    pt_buf_puts(buf, "</tr>\n");
}

void threads_write(struct pt_buf *buf, const struct threads *threads)
{
    if (!threads->count)
        return;
    size_t shown = PT_MIN(threads->count, THREADS_SHOWN);
    html_put(buf,
             "<section class=\"threads\">\n<h2>Busiest threads</h2>\n<div class=\"scroll\">"
             "<table>\n<tr><th>Thread</th><th>Share of %s</th>",
             threads->columns->name);
    for (size_t i = 0; i < threads->column_count; i++)
        html_put(buf, "<th class=\"number\">%s <small>%s</small></th>", threads->columns[i].name,
                 threads->columns[i].unit);
    pt_buf_puts(buf, "</tr>\n");
    for (size_t i = 0; i < shown; i++)
        write_row(buf, threads, &threads->rows[i]);
    pt_buf_puts(buf, "</table></div>\n");
    html_omitted(buf, threads->count - shown, "threads", "See perftape report --per-thread");
    pt_buf_puts(buf, "</section>\n");
}
