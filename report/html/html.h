/*
 * The pages. Each is one file with its style and script inside, and begins with the warnings that
 * its output has kept.
 */
#pragma once

#include "report/c2c/result.h"
#include "report/diff/result.h"
#include "report/explain/explain.h"
#include "report/render/view.h"
#include "report/summary/page_data.h"

/*
 * The page of report and explain, which `command` names. It may read the input again for its
 * findings; a request without a query looks at the totals of its rows. All is borrowed.
 */
struct pt_error *view_html_create(const struct view_setup *setup, const char *command,
                                  struct explain_request request, struct view **view);

/* Each appends a whole document. */
struct pt_error *html_diff_page(struct out *out, const diff_results *results);
struct pt_error *html_c2c_page(struct out *out, const struct c2c_result *result,
                               const struct properties *about, bool incomplete);
