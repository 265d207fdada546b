#include "report/summary/page_points.h"

#include <string.h>

/* The usual length starts at the period, and follows the intervals where marks are frequent. */
bool page_pace_is_sliver(struct page_pace *pace, const struct pt_frame *frame)
{
    if (frame->end_ns == pace->latest_end_ns)
        return pace->is_sliver;
    uint64_t period_ns = PT_MAX(pace->window_ns, frame->schema->period_ns);
    if (!pace->usual_ns)
        pace->usual_ns = period_ns ? period_ns : frame->duration_ns;
    pace->latest_end_ns = frame->end_ns;
    pace->is_sliver = frame->duration_ns < pace->usual_ns / 2;
    pace->usual_ns = pace->usual_ns - pace->usual_ns / 8 + frame->duration_ns / 8;
    if (period_ns)
        pace->usual_ns = PT_MIN(pace->usual_ns, period_ns);
    return pace->is_sliver;
}

void page_point_adjust(void *pace, const struct pt_frame *frame, const struct pt_frame_row *row,
                       struct pt_point *point)
{
    const struct pt_cell *cell = row->cell;
    bool is_sliver = page_pace_is_sliver(pace, frame);
    if (!(point->seconds > 0)) {
        if (row->metric && cell->reason && !strcmp(cell->reason, PT_REASON_DIVISION_BY_ZERO))
            point->flags = PAGE_POINT_NO_DIVISOR;
    } else if (row->event && !pt_row_adds_up(row)) {
        if (cell->range.weight > 0)
            *point =
                (struct pt_point){cell->range.low, cell->range.high,
                                  cell->range.mean * point->seconds, point->seconds, point->flags};
    } else if (is_sliver) {
        page_point_drop_peak(point);
    }
}
