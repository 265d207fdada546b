/*
 * The findings at the top of a page. They are those of explain, in its words, and each can zoom the
 * charts of its run to its range.
 */
#pragma once

#include "report/html/html.h"

/* Zeroed, it has none. */
struct findings {
    struct explainer explainer;
    struct explain_result result;
    bool searched;
    /* For the charts: each run's bursts and dips, and the names of the series that show any. */
    struct pt_marks of_run[PAGE_MOST_RUNS];
    struct pt_keys series;
};

/* A request without a query looks at the totals of the page's rows. */
struct pt_error *findings_attach(struct findings *findings, const struct view_setup *setup,
                                 struct explain_request request, struct pt_sink *replay);
/* After the replay. It may read the input again; if it cannot, that is a warning. */
struct pt_error *findings_finish(struct findings *findings, const struct view_setup *setup);
/* It also fills in what the charts need. */
struct pt_error *findings_write(struct findings *findings, struct pt_buf *buf,
                                const struct inputs *files, const struct page_data *data);
void findings_deinit(struct findings *findings);
