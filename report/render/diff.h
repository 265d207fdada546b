/*
 * Shows a comparison: as typed rows for programs, or as aligned text for people. Its page is in
 * report/html.
 */
#pragma once

#include "report/diff/result.h"
#include "report/render/out.h"

/* With a gate's text, outcome and reason. */
#define DIFF_GATE_FORMAT "Gate %s %s: %s."

/* The documented columns, as CSV or JSON. JSON has the gates too. */
struct pt_error *diff_show_table(const diff_results *results, struct out *out,
                                 enum out_format format);
/* An item of that list of gates. `case_name` may be NULL. */
void diff_add_json_gate(struct pt_buf *buf, const struct diff_gate *gate, const char *case_name,
                        bool strict, bool first);
/* For people, as text or Markdown. Only Markdown repeats the warnings. */
struct pt_error *diff_show_text(const diff_results *results, struct out *out,
                                enum out_format format);
/* A part of that, for a benchmark: a row for each case, with its elapsed time. */
struct pt_error *diff_show_times(const diff_results *results, struct out *out,
                                 enum out_format format);
