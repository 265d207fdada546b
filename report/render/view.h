/* One way to show the frames of `perftape report`. */
#pragma once

#include "lib/model/frame.h"
#include "lib/model/stream.h"
#include "lib/replay/query.h"
#include "report/render/out.h"

/* Implementations embed this as their first member. */
struct view {
    struct pt_error *(*frame)(struct view *view, const struct pt_frame *frame);
    /* After the last frame; may be NULL. */
    struct pt_error *(*finish)(struct view *view, const struct pt_health *health);
    void (*destroy)(struct view *view);
    /*
     * Optional, and the view's to destroy: it gets every record just before the main replay does.
     * Only the series and times that the query needs are sure to be there.
     */
    struct pt_sink *extra;
    /* Optional: the input has paused, so rows that were held back should be put out. */
    void (*release)(struct view *view);
};

/* All is borrowed. */
struct view_setup {
    struct out *out;
    const struct pt_query *query;
    enum out_format format;
    const char *separator; /* -x */
    bool follow;
};

/* CSV, JSON and Markdown. */
struct pt_error *view_table_create(const struct view_setup *setup, struct view **view);
struct pt_error *view_text_create(const struct view_setup *setup, struct view **view);
struct pt_error *view_html_create(const struct view_setup *setup, struct view **view);
/* perf stat's own layouts: -x with a separator, else -j. */
struct pt_error *view_perf_create(const struct view_setup *setup, struct view **view);
