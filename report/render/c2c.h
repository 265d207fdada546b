/*
 * Shows a c2c result: as typed rows for programs, or as aligned text for people. Its page is in
 * report/html.
 */
#pragma once

#include "report/c2c/result.h"
#include "report/render/out.h"

/* The documented columns: a row for each line, each offset, or each total of each part. */
struct pt_error *c2c_show_lines(const struct c2c_result *result, struct out *out,
                                enum out_format format);
struct pt_error *c2c_show_offsets(const struct c2c_result *result, struct out *out,
                                  enum out_format format);
/* With `split`, rows say which part they belong to. */
struct pt_error *c2c_show_stats(const struct c2c_result *result, bool split, struct out *out,
                                enum out_format format);

/* As text or Markdown: totals, ranking, and the inside of the worst lines, or of all. */
struct pt_error *c2c_show_report(const struct c2c_result *result, bool in_full, struct out *out,
                                 enum out_format format);
struct pt_error *c2c_show_totals(const struct c2c_result *result, bool split, struct out *out,
                                 enum out_format format);
