/* The pages of diff and c2c. That of report is a view: see report/render/view.h. */
#pragma once

#include "lib/model/stream.h"
#include "lib/replay/query.h"
#include "report/c2c/result.h"
#include "report/diff/result.h"
#include "report/render/out.h"

/*
 * A sink that keeps what a page shows of one input beside its totals: the machine, and timelines
 * of the query's events, metrics and time range. Give it every record, with the closing one.
 * `query` is copied, but what it points to is borrowed. With NULL, only the machine is kept.
 */
struct pt_error *html_page_data_create(const struct pt_query *query, struct pt_sink **page_data);

/* Each appends a whole document. A page_data may be NULL. */
struct pt_error *html_diff_page(struct out *out, const struct diff_result *result,
                                struct pt_sink *const sides_data[DIFF_SIDES]);
struct pt_error *html_c2c_page(struct out *out, const struct c2c_result *result,
                               struct pt_sink *page_data);
