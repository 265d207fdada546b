/*
 * Decides whether perf printed a line of text. A line with a value and an event is a sure counter
 * if it shows that by itself, or if it fits the table above it. A line that did not parse is a
 * broken row on the same two kinds of evidence; skip.c then asks whether it was of this run.
 */
#include "format/perfstat/text.h"

enum {
    LEAST_UNLIKE_LINE_NUMBER = 10000,
    USUAL_GAP = 6,
    USUAL_VALUE_COLUMN = 18
};

/* What speaks for a line that has a value and an event. */
struct signs {
    bool known;     /* the name is recognisably an event's */
    bool technical; /* it is unlike a word of prose */
    bool spaced;    /* more than one blank, or a unit, is before it */
    bool wide;      /* the value is indented, and far from it */
    bool numbered;  /* the value could be a line number in a listing */
    bool aligned;   /* both are in the columns of the row above */
};

static struct signs signs_of(const struct pt_stat_line *line, const struct pt_stat_context *context,
                             const struct pt_stat_shape *shape)
{
    const struct pt_stat_number *value = &line->count.value;
    const struct pt_stat_columns *own = &line->columns, *above = &context->columns;
    bool has_unit = pt_stat_is_unit(line->unit);
    return (struct signs){.known = pt_stat_is_event(line->name),
                          .technical = pt_stat_is_technical(line->name),
                          .spaced = line->gap > 1 || has_unit,
                          .wide = shape->indented && (line->gap >= PT_STAT_WIDE_GAP || has_unit),
                          .numbered = own->value_end < PT_STAT_LEAST_VALUE_COLUMN &&
                                      value->whole < LEAST_UNLIKE_LINE_NUMBER && !value->mark,
                          .aligned = shape->indented && own->name == above->name &&
                                     own->value_end == above->value_end};
}

/* Such as "300 cycles" in a sentence below a table, or "12   cycles = 0;" in a listing. */
static bool is_prose(const struct pt_stat_line *line, const struct pt_stat_context *context,
                     const struct pt_stat_shape *shape, const struct signs *signs)
{
    if (shape->annotated || signs->aligned)
        return false;
    if (line->has_remark && signs->numbered && !context->adjacent)
        return true;
    return context->after_text && context->spaced && !signs->spaced;
}

static bool shows_itself(const struct pt_stat_line *line, const struct pt_stat_shape *shape,
                         const struct signs *signs)
{
    if (shape->annotated)
        return signs->known || (shape->indented && line->gap > 1);
    return signs->known && signs->wide;
}

static bool fits_title(const struct pt_stat_line *line, const struct pt_stat_context *context,
                       const struct pt_stat_shape *shape, const struct signs *signs)
{
    if (!context->titled)
        return false;
    if (shape->annotated && (signs->technical || signs->spaced))
        return true;
    if (!context->adjacent || context->after_text)
        return signs->known ? signs->spaced || context->adjacent
                            : signs->wide && signs->technical && !signs->numbered;
    if (signs->spaced || (span_empty(line->cgroup) && (signs->known || signs->technical)))
        return true;
    /* Any word will do, unless the line may be the rest of the title or of a row. */
    bool first = !context->columns.name && span_empty(line->unit);
    return !context->wraps && (shape->annotated || first);
}

/* Whether it is a counter if the input has nothing better. */
static bool may_be_row(const struct pt_stat_line *line, const struct pt_stat_shape *shape,
                       const struct signs *signs)
{
    if (shape->worded)
        return false;
    if (signs->known)
        return line->gap > 1 || (span_empty(line->cgroup) && !line->has_remark);
    if (signs->technical)
        return signs->wide && !signs->numbered;
    return line->gap == USUAL_GAP && line->columns.value_end >= USUAL_VALUE_COLUMN;
}

/* Whether a second row follows on the line, so that the event or a metric comes again. */
static bool has_twin(struct span text, struct span name)
{
    size_t metrics = 0;
    for (struct span rest = text; (rest.at = span_find(rest, "#"));) {
        rest.at++;
        metrics += span_skip_blanks(&rest) && !span_empty(span_take_digits(&rest)) &&
                   (span_take(&rest, ".") || span_take(&rest, ",")) && is_digit(span_first(rest));
    }
    if (metrics)
        return metrics > 1;
    struct span rest = span_trim((struct span){name.end, text.end});
    const char *twin = memmem(rest.at, span_size(rest), name.at, span_size(name));
    return twin && span_ends((struct span){name.end, twin}, "     ") &&
           is_digit(span_last(span_trim((struct span){name.end, twin})));
}

void pt_stat_judge_row(struct span text, struct pt_stat_line *line,
                       const struct pt_stat_context *context, const struct pt_stat_shape *shape)
{
    /* So far, `sure` says that the line has an interval's time. */
    bool stamped = line->sure && (line->gap > 1 || shape->annotated ||
                                  pt_stat_is_unit(line->unit) || pt_stat_is_event(line->name));
    line->sure = stamped || line->count.status != PT_MEASURED;
    if (!line->sure) {
        struct signs signs = signs_of(line, context, shape);
        if (is_prose(line, context, shape, &signs))
            return;
        line->sure = signs.aligned || shows_itself(line, shape, &signs) ||
                     fits_title(line, context, shape, &signs);
        if (!line->sure && !may_be_row(line, shape, &signs))
            return;
    }
    line->kind = PT_STAT_COUNTER;
    if (has_twin(text, line->name))
        pt_stat_reject(line, PT_STAT_JOINED);
    else if (line->sure && span_last(line->name) == '-')
        pt_stat_reject(line, "breaks off in its event's name (give whole lines)");
}

bool pt_stat_has_figure(struct span text)
{
    char before = ' ';
    for (; !span_empty(text); before = *text.at++)
        if (is_digit(*text.at) && !is_letter(before) && !is_digit(before) && before != '_')
            return true;
    return false;
}

/* Without the markup around it, as in "`cycles`" or "cycles</b>". */
static struct span bare_word(struct span word)
{
    const char *tag = span_find(word, "</");
    word.end = tag ? tag : word.end;
    while (span_last(word) == '*' || span_last(word) == '`')
        word.end--;
    for (const char *at = word.at; at < word.end; at++)
        if (strchr("*`>", *at))
            word.at = at + 1;
    return word;
}

/* The least gap before an event that sets a row apart from prose. */
static size_t least_gap(const struct pt_stat_line *line, const struct pt_stat_context *context,
                        const struct pt_stat_shape *shape)
{
    /* Between intervals, a line without a time is mostly the program's. */
    if (context->timed && !line->timed)
        return PT_STAT_WIDE_GAP;
    return shape->annotated || line->timed ? 1 : 2;
}

/* Whether an event follows something like a value anywhere in the text, as it does in a row. */
static bool has_pair(struct span text, const struct pt_stat_line *line,
                     const struct pt_stat_context *context, const struct pt_stat_shape *shape)
{
    struct span value = span_take_word(&text);
    for (bool first = true; !span_empty(text); first = false) {
        size_t gap = span_skip_blanks(&text);
        struct span word = span_take_word(&text);
        if (pt_stat_is_unit(word)) {
            span_skip_blanks(&text);
            word = span_take_word(&text);
            gap = PT_STAT_WIDE_GAP;
        }
        bool valued = pt_stat_has_figure(value) || span_last(value) == '>' ||
                      span_ends(value, "&gt;") || (line->timed && gap > 1);
        bool known = pt_stat_is_event(bare_word(word)) ||
                     (first && valued && context->adjacent && pt_stat_is_technical(word));
        bool aligned = gap > 1 && word.at - shape->start == context->columns.name;
        if (aligned && (known || (valued && pt_stat_is_name(word))))
            return true;
        if (known && valued && gap >= least_gap(line, context, shape))
            return true;
        value = word;
    }
    return false;
}

/* Whether the text starts with a value where a row has it, so that the row broke off after it. */
static bool has_value_in_place(struct span text, const struct pt_stat_line *line,
                               const struct pt_stat_context *context,
                               const struct pt_stat_shape *shape)
{
    if (!pt_stat_starts_value(text))
        return false;
    if (pt_stat_hardware(line->scope, &(struct pt_place){0}))
        return true;
    size_t end = (size_t)(span_take_word(&text).end - shape->start);
    text = span_trim(text);
    if (context->titled && !context->after_text && (span_empty(text) || pt_stat_is_unit(text)))
        return true;
    return context->columns.name ? end == context->columns.value_end
                                 : context->titled && end >= PT_STAT_LEAST_VALUE_COLUMN;
}

static struct span last_word(struct span text)
{
    struct span word = {0};
    for (; !span_empty(text); span_skip_blanks(&text))
        word = span_take_word(&text);
    return word;
}

static bool is_broken_row(struct span words, const struct pt_stat_line *line,
                          const struct pt_stat_context *context, const struct pt_stat_shape *shape)
{
    bool stamped = line->sure, in_table = context->adjacent && context->timed == line->timed;
    if (has_pair(words, line, context, shape))
        return true;
    if ((stamped || in_table) && has_value_in_place(words, line, context, shape))
        return true;
    if (!in_table || !shape->annotated)
        return false;
    /* It ends as a row does, and has some of its count, or its event. */
    if (line->has_metric)
        return pt_stat_has_figure(words) || pt_stat_is_event(last_word(words));
    return pt_stat_has_figure(words) && span_find(span_trim(words), "  ");
}

/* Such as "5.189 (-0.293) #", which --table prints for each run. */
static bool is_of_table_option(struct span words)
{
    bool numeric = pt_stat_starts_value(words);
    span_take_word(&words);
    span_skip_blanks(&words);
    return numeric && (span_starts(words, "(+") || span_starts(words, "(-"));
}

/* What is left of a wrapped metric is words, unlike a program's "12 of 20 (60.00%)". */
static bool is_wrapped(struct span words, const struct pt_stat_line *line,
                       const struct pt_stat_context *context, const struct pt_stat_shape *shape)
{
    if (line->count.has_spread)
        return context->adjacent || context->wraps;
    return shape->annotated && context->wraps && !pt_stat_has_figure(words);
}

void pt_stat_judge_other(struct span words, struct pt_stat_line *line,
                         const struct pt_stat_context *context, const struct pt_stat_shape *shape)
{
    bool stamped = line->sure;
    line->sure = is_broken_row(words, line, context, shape);
    if (is_of_table_option(words))
        line->kind = PT_STAT_BLANK;
    else if (line->sure || (stamped && (!line->has_metric || pt_stat_starts_value(words))))
        line->kind = PT_STAT_UNREADABLE;
    else if (line->has_metric && (stamped || (shape->annotated && context->adjacent)))
        line->kind = PT_STAT_METRIC;
    else if (!line->has_metric && is_wrapped(words, line, context, shape))
        line->kind = PT_STAT_MORE;
}

void pt_stat_judge_annotations(struct span text, struct pt_stat_line *line,
                               const struct pt_stat_context *context,
                               const struct pt_stat_shape *shape)
{
    if (line->sure && span_empty(text)) {
        line->kind = PT_STAT_UNREADABLE;
        line->cause = "has an interval's time and nothing else";
        line->sure = false;
    } else if (context->adjacent || context->wraps) {
        if (shape->annotated || span_is(span_trim(text), "#"))
            line->kind = PT_STAT_MORE;
    } else if (span_take(&text, "#") && span_find(text, " # ") &&
               has_pair(span_trim(text), line, context, shape)) {
        pt_stat_reject(line, "is a counter in a comment (remove the #)");
    }
}
