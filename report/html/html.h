/*
 * The pages of diff and c2c. Each is one file with its style and script inside. The page of report
 * is a view: see report/render/view.h.
 */
#pragma once

#include "report/c2c/result.h"
#include "report/diff/result.h"
#include "report/render/out.h"
#include "report/summary/page_data.h"

/* Each appends a whole document. */
struct pt_error *html_diff_page(struct out *out, const struct diff_result *result,
                                struct page_data data[DIFF_SIDES]);
struct pt_error *html_c2c_page(struct out *out, const struct c2c_result *result,
                               const struct properties *about);
