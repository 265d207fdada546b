/*
 * Cuts a line of perf stat's default output into its columns, going by its spacing:
 *   [TIME] [SCOPE [CPUS]] VALUE [UNIT] EVENT [CGROUP] [# METRIC] [( +- SPREAD% )] [(SHARE%)]
 */
#include "format/perfstat/text.h"

enum {
    MOST_THREAD_NAME = 80,
    /* perf pads an event's name before a cgroup, to a width that depends on its version. */
    LEAST_NAME_WIDTH = 25,
    MOST_NAME_WIDTH = 32
};

/* "1.5 [+- 0.1] seconds time elapsed", and the lines for user and system time. */
static bool parse_footer(struct span text, struct pt_stat_line *line)
{
    struct pt_stat_number seconds, error;
    struct span figure = span_take_word(&text);
    span_skip_blanks(&text);
    if (!(span_starts(text, "seconds ") || span_starts(text, "+- ")) ||
        !pt_stat_number(figure, &seconds))
        return false;
    bool has_error = span_take(&text, "+- ") && pt_stat_take_number(&text, &error);
    span_skip_blanks(&text);
    if (!span_take(&text, "seconds "))
        return false;
    pt_stat_take_annotations(&text, line);
    text = span_trim(text);
    /* A mail may have wrapped the last word. */
    bool elapsed = span_starts(text, "time elapsed") || span_is(text, "time");
    line->kind = elapsed                 ? PT_STAT_ELAPSED
                 : span_is(text, "user") ? PT_STAT_USER
                 : span_is(text, "sys")  ? PT_STAT_SYSTEM
                                         : PT_STAT_OTHER;
    if (!pt_stat_scale(&seconds, 9, &line->time_ns) || line->time_ns > INT64_MAX)
        line->kind = PT_STAT_OTHER;
    if (has_error && line->time_ns && !line->count.has_spread) {
        line->count.spread = pt_stat_real(&error) / pt_stat_real(&seconds);
        line->count.has_spread = true;
    }
    line->mark = line->kind == PT_STAT_OTHER ? '\0' : seconds.mark;
    return true;
}

static void take_time(struct span *text, struct pt_stat_line *line)
{
    struct span rest = *text, word = span_take_word(&rest), fraction = word;
    span_take_digits(&fraction);
    if (!span_take(&fraction, ".") || !span_is_digits(fraction))
        return;
    span_skip_blanks(&rest);
    struct span after = rest;
    struct pt_place place;
    if ((span_size(fraction) == 9 || pt_stat_starts_value(rest) ||
         pt_stat_hardware(span_take_word(&after), &place)) &&
        pt_stat_set_time(line, word))
        *text = rest;
}

/* A thread's name may have blanks in it. */
static void take_thread(struct span *text, struct pt_stat_line *line)
{
    for (struct span rest = *text; !span_empty(rest) && rest.at - text->at < MOST_THREAD_NAME;) {
        struct span scope = {text->at, span_take_word(&rest).end};
        span_skip_blanks(&rest);
        if (pt_stat_thread(scope, &(int32_t){0}) &&
            (pt_stat_starts_value(rest) || span_first(rest) == '#')) {
            line->scope = scope;
            *text = rest;
            return;
        }
    }
}

static void take_scope(struct span *text, struct pt_stat_line *line)
{
    struct span rest = *text, word = span_take_word(&rest);
    struct pt_place place;
    if (!pt_stat_hardware(word, &place)) {
        take_thread(text, line);
        return;
    }
    line->scope = word;
    span_skip_blanks(&rest);
    *text = rest;
    struct pt_stat_number cpus;
    if (place.cpu >= 0 || !pt_stat_number(span_take_digits(&rest), &cpus) ||
        !span_skip_blanks(&rest))
        return;
    /* An event that is counted by core has no such column. */
    struct span next = span_take_word(&(struct span){rest.at, rest.end});
    if (place.core < 0 || pt_stat_starts_value(rest) ||
        !(pt_stat_is_event(next) || pt_stat_is_unit(next))) {
        line->count.cpus = (uint32_t)PT_MIN(cpus.whole, PT_MOST_CPUS);
        *text = rest;
    }
}

static bool take_value(struct span *text, struct pt_stat_count *count)
{
    struct span rest = *text;
    if (!pt_stat_take_value(&rest, count) || !(span_empty(rest) || is_blank(*rest.at)))
        return false;
    *text = rest;
    return true;
}

/* A remark starts with a sign, such as <-- or // or a bracket. */
static bool starts_word(struct span text)
{
    char first = span_first(text);
    return is_letter(first) || is_digit(first) || first == '_' ||
           (first == '/' && !span_starts(text, "//") && !span_starts(text, "/*"));
}

/* It stands in perf's column or, if blanks were squeezed, next to the event; or it is a path. */
static bool is_like_cgroup(struct span word, struct span name)
{
    size_t column = (size_t)(word.at - name.at);
    return (column >= LEAST_NAME_WIDTH && column <= MOST_NAME_WIDTH + 1) ||
           word.at == name.end + 1 || span_find(word, "/");
}

/* What follows the event: a cgroup, a remark, or both. Fails if it may be a further row. */
static bool parse_remark(struct span text, struct pt_stat_line *line, struct pt_stat_shape *shape)
{
    struct span rest = text, word = span_take_word(&rest);
    span_skip_blanks(&rest);
    if (starts_word(word) && !starts_word(rest)) {
        shape->worded = word.at == line->name.end + 1 && span_size(line->name) < LEAST_NAME_WIDTH;
        line->cgroup = word;
        line->odd_cgroup = !is_like_cgroup(word, line->name);
        text = rest;
    }
    line->has_remark = !span_empty(text);
    /* Several words with no sign such as <-- before them may be what is left of other columns. */
    return !starts_word(text) || (pt_stat_is_event(line->name) && !pt_stat_has_figure(text) &&
                                  !is_like_cgroup(word, line->name));
}

/* What follows the value, up to the annotations. Fails if it is not as in a row. */
static bool parse_words(struct span text, struct pt_stat_line *line, struct pt_stat_shape *shape)
{
    line->name = span_take_word(&text);
    span_skip_blanks(&text);
    if (starts_word(text) && span_first(line->name) != '|' &&
        (pt_stat_is_unit(line->name) ||
         (line->gap == 1 && !pt_stat_is_event(line->name) && !span_is(line->name, "raw")))) {
        line->unit = line->name;
        line->name = span_take_word(&text);
        span_skip_blanks(&text);
    }
    if (!pt_stat_is_name(line->name) || (is_digit(*line->name.at) && line->gap == 1))
        return false;
    line->columns.name = (uint32_t)(line->name.at - shape->start);
    if (span_empty(text))
        return true;
    struct span rest = text, suffix = span_take_word(&rest);
    if ((span_first(suffix) == '[' && span_last(suffix) == ']' && is_letter(suffix.at[1])) ||
        span_is(suffix, "(msec)") || (span_is(line->name, "raw") && span_starts(suffix, "0x"))) {
        line->name.end = suffix.end;
        text = span_trim(rest);
    }
    return parse_remark(text, line, shape);
}

/* From after the time. */
static void parse_columns(struct span text, const struct pt_stat_context *context,
                          struct pt_stat_line *line, struct pt_stat_shape *shape)
{
    struct span rest = text;
    bool valued = take_value(&rest, &line->count);
    if (!valued) {
        take_scope(&text, line);
        rest = text;
        valued = take_value(&rest, &line->count);
    }
    line->columns.value_end = (uint32_t)(rest.at - shape->start);
    shape->indented |= valued && line->columns.value_end >= PT_STAT_LEAST_VALUE_COLUMN;
    line->gap = (uint32_t)span_skip_blanks(&rest);
    shape->annotated = pt_stat_take_annotations(&rest, line);
    struct span words = {text.at, rest.end};
    if (span_empty(words)) {
        pt_stat_judge_annotations(text, line, context, shape);
    } else if (valued && parse_words(rest, line, shape)) {
        pt_stat_judge_row(text, line, context, shape);
        line->complete = rest.end < text.end || line->has_remark || is_blank(span_last(rest));
    } else {
        pt_stat_judge_other(words, line, context, shape);
        line->complete = rest.end < text.end;
    }
}

void pt_stat_parse_text(struct span text, const struct pt_stat_context *context,
                        struct pt_stat_line *line)
{
    *line = (struct pt_stat_line){.layout = PT_STAT_TEXT};
    struct pt_stat_shape shape = {.start = text.at};
    shape.indented = span_skip_blanks(&text) > 0;
    if (parse_footer(text, line))
        return;
    struct span rest = text;
    take_time(&rest, line);
    parse_columns(rest, context, line, &shape);
    /* The rest of a metric, such as "3.027 GHz", can pass for a row, but not for a whole one. */
    bool whole = line->has_metric || line->columns.name == context->columns.name;
    if (context->continues && !(line->kind == PT_STAT_COUNTER && whole)) {
        *line = (struct pt_stat_line){PT_STAT_MORE, PT_STAT_TEXT};
        pt_stat_take_annotations(&(struct span){text.at, text.end}, line);
    }
    bool is_row = line->kind == PT_STAT_MORE || (line->kind == PT_STAT_COUNTER && line->sure);
    if (is_row && span_last(text) != ')' && pt_stat_ends_in_percentage(text)) {
        pt_stat_reject(line, "breaks off in its spread or its running share (give whole lines)");
        line->complete = false;
    }
}
