/*
 * What the three parts of the text layout's parser share. text.c cuts a line into its columns,
 * annotations.c reads the metric and the percentages at its end, and evidence.c decides whether
 * perf printed it, or whether it is something like a program's own "1024 rows".
 */
#pragma once

#include "format/perfstat/line.h"

enum {
    PT_STAT_LEAST_VALUE_COLUMN = 14 /* where a value ends, in perf's narrowest layout */
};

/* How a line is spaced. */
struct pt_stat_shape {
    const char *start;
    bool indented;  /* the value is right-aligned, or follows other columns */
    bool annotated; /* it has a metric or a percentage */
    bool worded;    /* a word follows the event closely, as in prose */
};

static inline bool pt_stat_starts_value(struct span text)
{
    return is_digit(span_first(text)) || span_starts(text, "<not ");
}

/* Reads the metric and the percentages, and cuts `text` before them. Returns whether it had any. */
bool pt_stat_take_annotations(struct span *text, struct pt_stat_line *line);
/* Whether the text breaks off in a percentage, as in "( +-  9.0". A mail wraps between words. */
bool pt_stat_ends_in_percentage(struct span text);

/* Whether a number starts somewhere in the text. The 1 of "L1-dcache" is none. */
bool pt_stat_has_figure(struct span text);
/* Sets the kind of a line that has a value and an event, and says whether that is sure. */
void pt_stat_judge_row(struct span text, struct pt_stat_line *line,
                       const struct pt_stat_context *context, const struct pt_stat_shape *shape);
/* The same for any other. `words` goes from where the value should be up to the annotations. */
void pt_stat_judge_other(struct span words, struct pt_stat_line *line,
                         const struct pt_stat_context *context, const struct pt_stat_shape *shape);
/* The same for one that has nothing before its annotations, which are `text`. */
void pt_stat_judge_annotations(struct span text, struct pt_stat_line *line,
                               const struct pt_stat_context *context,
                               const struct pt_stat_shape *shape);
