/*
 * The findings at the top of a page. They are those of explain, in its words, and each can zoom the
 * charts of its run to its range.
 */
#pragma once

#include "report/html/html.h"

/* Zeroed, it has none. */
struct findings {
    struct explain_result result;
    bool searched;
    /* For the charts: the bursts and dips of each run, and the names of the series that show any.
     */
    struct pt_marks of_run[PAGE_MOST_RUNS];
    struct pt_keys series;
};

/* Reads the input again, and repeats no warning. If it cannot be read again, that is a warning. */
struct pt_error *findings_search(struct findings *findings, const struct view_setup *setup,
                                 const struct inputs *files, struct explain_request request);
/* It also fills in what the charts need. */
struct pt_error *findings_write(struct findings *findings, struct pt_buf *buf,
                                const struct inputs *files, const struct page_data *data);
void findings_deinit(struct findings *findings);
