/* Shows a history as typed rows for programs, or as text for people. Its page is in report/html. */
#pragma once

#include "report/history/result.h"
#include "report/render/out.h"

/* The documented columns, as CSV or JSON. JSON has the gates too. */
struct pt_error *history_show_table(const struct history *history, struct out *out,
                                    enum out_format format);
/* As text or Markdown. Only Markdown repeats the points' warnings. */
struct pt_error *history_show_text(const struct history *history, struct out *out,
                                   enum out_format format);

/* Parts of that, which the page shares. This is "12 points, from a to b". */
void history_add_title(struct pt_buf *buf, const struct history *history);
/* "+10.2%, from 1.200 to 1.322 sec", for a point with a verdict. */
void history_add_change(struct pt_buf *buf, const struct history_series *series, size_t point);
/* A value of the series, with four significant digits or all its whole ones. */
void history_add_value(struct pt_buf *buf, double value);
