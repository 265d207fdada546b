#include "report/summary/page_points.h"

#include <string.h>

void page_point_adjust(void *pace, const struct pt_frame *frame, const struct pt_frame_row *row,
                       struct pt_point *point)
{
    const struct pt_cell *cell = row->cell;
    bool is_sliver = pt_pace_is_short(pace, frame);
    if (!(point->seconds > 0)) {
        if (row->metric && cell->reason && !strcmp(cell->reason, PT_REASON_DIVISION_BY_ZERO))
            point->flags = PAGE_POINT_NO_DIVISOR;
    } else if (row->event && !pt_row_adds_up(row)) {
        if (cell->range.weight > 0)
            *point =
                (struct pt_point){cell->range.low, cell->range.high,
                                  cell->range.mean * point->seconds, point->seconds, point->flags};
    } else if (is_sliver) {
        pt_point_drop_peak(point);
    }
}
