/*
 * A view is one way to show frames: a format of `report` or `export`. It never sees a record. If it
 * needs more than its frames, it adds a query or a listener to the replay.
 */
#pragma once

#include "lib/replay/replay.h"
#include "report/base/clock_time.h"
#include "report/base/inputs.h"
#include "report/render/out.h"

#include <string.h>

/* Implementations embed this as their first member. */
struct view {
    struct pt_error *(*frame)(struct view *view, const struct pt_frame *frame);
    /* After the last frame; may be NULL. */
    struct pt_error *(*finish)(struct view *view, const struct pt_health *health);
    /* Frees what it holds, but not the view itself; may be NULL. */
    void (*deinit)(struct view *view);
    /* Optional: before the first record, it adds the queries and listeners that the view needs. */
    struct pt_error *(*attach)(struct view *view, struct pt_sink *replay);
    /* Optional: the input has paused, so rows that were held back should be put out. */
    struct pt_error *(*release)(struct view *view);
    bool reads_again; /* `finish` reads the input by itself, so a pipe is kept for it */
};

/* All is borrowed. */
struct view_setup {
    struct out *out;
    const struct pt_query *query;
    enum out_format format;
    const char *separator; /* -x */
    const struct pt_log *log;
    uint64_t saved_ns;          /* for exports: when the input was last written, since 1970 */
    bool wide;                  /* for text */
    const struct inputs *files; /* for text and pages, which may read them again */
};

/* Gives a copy of `filled`, which is an implementation of that size. */
static inline struct pt_error *view_create(const void *filled, size_t size, struct view **view)
{
    *view = malloc(size);
    return *view && memcpy(*view, filled, size) ? NULL : pt_fail_memory();
}

/* After an event or a metric beside it: the next such metric that has a value, or NULL. */
static inline const struct pt_frame_row *view_next_metric(const struct pt_frame_row *row)
{
    do
        row = row->next_metric;
    while (row && !pt_cell_has_value(row->cell));
    return row;
}

/* Whether the row is a metric with no event to stand beside. */
static inline bool view_stands_alone(const struct pt_frame_row *row)
{
    return row->metric && !(row->beside && row->beside->cell->present);
}

/* The `time` column: when the frame starts, in UTC; empty if that is not known. */
static inline struct clock_text view_time(const struct pt_frame *frame)
{
    return frame->has_time && frame->epoch_ns ? clock_text_utc(frame->epoch_ns + frame->start_ns)
                                              : (struct clock_text){""};
}

/* CSV, JSON and Markdown. */
struct pt_error *view_table_create(const struct view_setup *setup, struct view **view);
/* CSV with a column for each event and metric. */
struct pt_error *view_wide_create(const struct view_setup *setup, struct view **view);
struct pt_error *view_text_create(const struct view_setup *setup, struct view **view);
/* perf stat's own layouts: -x with a separator, else -j. */
struct pt_error *view_perf_create(const struct view_setup *setup, struct view **view);
