#include "lib/series/pace.h"

/* The usual length starts at the period, and follows the intervals where marks are frequent. */
bool pt_pace_is_short(struct pt_pace *pace, const struct pt_frame *frame)
{
    if (frame->end_ns == pace->latest_end_ns)
        return pace->is_short;
    uint64_t period_ns = PT_MAX(pace->window_ns, frame->schema->period_ns);
    if (!pace->usual_ns)
        pace->usual_ns = period_ns ? period_ns : frame->duration_ns;
    pace->latest_end_ns = frame->end_ns;
    pace->is_short = frame->duration_ns < pace->usual_ns / 2;
    pace->usual_ns = pace->usual_ns - pace->usual_ns / 8 + frame->duration_ns / 8;
    if (period_ns)
        pace->usual_ns = PT_MIN(pace->usual_ns, period_ns);
    return pace->is_short;
}
