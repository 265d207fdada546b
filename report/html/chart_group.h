/*
 * Charts on one time axis. They are drawn here, whole, so they need no script; page.js only moves
 * their view boxes, and reads values from the JSON beside each.
 */
#pragma once

#include "report/html/html.h"
#include "report/html/page.h"

/* The units of every chart's view box. page.js has the same numbers. */
enum {
    CHART_WIDTH = 100000,
    CHART_HEIGHT = 10000
};

/* One run's part in a group. */
struct chart_side {
    const struct page_run *run;
    const char *label;  /* "" if it is alone */
    uint64_t origin_ns; /* the time that is shown as 0 */
};

struct chart_group {
    struct pt_buf *buf;
    unsigned id; /* distinct within the page */
    struct chart_side sides[DIFF_SIDES];
    size_t side_count;
    uint64_t epoch_ns;         /* if set, the axis is the wall clock, which was this at time 0 */
    uint64_t start_ns, end_ns; /* of the axis; set by chart_group_write */
};

/* Whether a run has enough intervals to be drawn. */
static inline bool chart_group_can_show(const struct page_run *run)
{
    return run->lines.slots.len > 1;
}

/* Several sides are overlaid. The heat maps are those of a side that is alone. */
struct pt_error *chart_group_write(struct chart_group *group);

/* For the parts of a group. */
long chart_group_x(const struct chart_group *group, const struct chart_side *side,
                   uint64_t time_ns);
/* The member "times": the slots' starts and ends in turn, in seconds. */
void chart_group_json_times(const struct chart_group *group, const struct chart_side *side,
                            const struct pt_store *store);
/* Such as "msec/wall-sec". */
struct html_number chart_group_unit(const struct pt_store_row *row);
/* Opens a chart's drawing; and closes it, marking the phases, gaps and pauses. */
void chart_group_open_plot(const struct chart_group *group, const char *name);
void chart_group_close_plot(const struct chart_group *group);

/* A row of each side, or NULL, in one chart. */
void chart_write(const struct chart_group *group, const struct pt_store_row *const *rows);
struct pt_error *heat_write(const struct chart_group *group);
