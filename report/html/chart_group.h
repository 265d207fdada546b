/*
 * Charts on one time axis. They are drawn here, whole, so they need no script. The script moves
 * their view boxes, and takes the values and the totals of a range from the JSON beside each.
 */
#pragma once

#include "report/html/html.h"
#include "report/html/page.h"

/* The units of every chart's view box. chart.js has the same numbers. */
enum {
    CHART_WIDTH = 100000,
    CHART_HEIGHT = 10000
};

/* One run's part in a group. */
struct chart_side {
    struct page_run *run;
    const char *label;  /* "" if it is alone */
    uint64_t origin_ns; /* the time that is shown as 0 */
};

struct chart_group {
    struct pt_buf *buf;
    unsigned id; /* by which a finding's button names it */
    struct chart_side sides[DIFF_SIDES];
    size_t side_count;
    uint64_t epoch_ns; /* if set, the axis is the wall clock, which was this at time 0 */

    /* Optional. */
    const struct pt_marks *findings;
    const struct pt_keys *notable; /* names of series that are never folded away */
    bool all_chosen;               /* the user named the rows, so none is folded away */
    size_t most_bytes;             /* the threads' series take what the charts leave of it */

    /* Set by chart_group_write. */
    uint64_t start_ns, end_ns; /* of the axis */
    size_t offset;             /* in the page, which makes its names distinct */
};

/* Whether a run has enough intervals to be drawn. */
static inline bool chart_group_can_show(const struct page_run *run)
{
    return run->lines.slots.len > 1;
}

/* Several sides are overlaid. The threads, the context and the heat maps are those of a side that
 * is alone. */
struct pt_error *chart_group_write(struct chart_group *group);

/* For the parts of a group. */

/* A side's stores, in the order of the script's "times". */
enum chart_store {
    CHART_LINES,
    CHART_CONTEXT,
    CHART_PHASES,
    CHART_TOTALS,
    CHART_STORES
};

const struct pt_store *chart_side_store(const struct chart_side *side, enum chart_store which);
long chart_group_x(const struct chart_group *group, const struct chart_side *side,
                   uint64_t time_ns);
/* An array of the slots' starts and ends in turn, in seconds. */
void chart_group_json_times(const struct chart_group *group, const struct chart_side *side,
                            const struct pt_span *slots, size_t count);
/* The members "unit" and, of a rate, "countUnit". */
void chart_group_json_units(struct pt_buf *buf, const struct pt_store_row *row);
/* A string with a hexadecimal digit of flags for each point. */
void chart_group_json_flags(struct pt_buf *buf, const struct pt_store_row *row);
/* Such as "msec/wall-sec". */
struct html_number chart_group_unit(const struct pt_store_row *row);
/* Opens a chart's drawing; and closes it, marking the phases, gaps and pauses. */
void chart_group_open_plot(const struct chart_group *group, const char *name);
void chart_group_close_plot(const struct chart_group *group);

/* The charts of the rows, or of the context. Those that say little are folded away. */
void chart_list_write(const struct chart_group *group, bool of_context);
