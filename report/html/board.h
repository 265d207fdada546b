/*
 * Charts on one time axis. They are drawn here, whole, so they need no script; page.js only moves
 * their view boxes, and reads values from the JSON beside each.
 */
#pragma once

#include "report/html/history.h"
#include "report/html/page.h"

/* The units of every chart's view box. page.js has the same numbers. */
enum {
    BOARD_WIDTH = 100000,
    BOARD_HEIGHT = 10000
};

/* One run's part in a board. */
struct board_lane {
    const struct history_run *run;
    const char *label;  /* "" if it is alone */
    uint64_t origin_ns; /* the time that is shown as 0 */
};

struct board {
    struct pt_buf *buf;
    unsigned id; /* distinct within the page */
    struct board_lane lanes[DIFF_SIDES];
    size_t lane_count;
    uint64_t start_ns, end_ns; /* of the axis; set by board_write */
};

/* Whether a run has enough intervals to be drawn. */
static inline bool board_can_show(const struct history_run *run)
{
    return run->lines.slots.len > 1;
}

/* Several lanes are overlaid. The heat maps are those of a lane that is alone. */
struct pt_error *board_write(struct board *board);

/* For the parts of a board. */
long board_x(const struct board *board, const struct board_lane *lane, uint64_t time_ns);
/* The member "times": the slots' starts and ends in turn, in seconds. */
void board_json_times(const struct board *board, const struct board_lane *lane,
                      const struct strip *strip);
/* Such as "msec/s". */
struct html_number board_unit(const struct strip_track *track);
/* Opens a chart's drawing; and closes it, marking the phases, gaps and pauses. */
void board_open_plot(const struct board *board, const char *name);
void board_close_plot(const struct board *board);

/* A track of each lane, or NULL, in one chart. */
void chart_write(const struct board *board, const struct strip_track *const *tracks);
struct pt_error *heat_write(const struct board *board);
