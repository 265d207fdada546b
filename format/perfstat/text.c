/*
 * Parses a line of perf stat's default output, going by its spacing and by known event names.
 *
 * The layout is:
 *   [TIME] [SCOPE [CPUS]] VALUE [UNIT] EVENT [CGROUP] [# METRIC] [( +- SPREAD% )] [(SHARE%)]
 * The hard part is telling it from a program's own "1024 rows".
 */
#include "format/perfstat/line.h"

enum {
    MOST_THREAD_NAME = 80,
    LEAST_VALUE_COLUMN = 14 /* where the value ends, in the narrowest layout that perf has had */
};

/* How a line is spaced. */
struct shape {
    bool indented;  /* the value is right-aligned, or follows other columns */
    bool annotated; /* it has a metric or a percentage */
    size_t gap;     /* after the value */
};

static bool starts_value(struct span text)
{
    return is_digit(span_first(text)) || span_starts(text, "<not ");
}

/* Takes "(49.97%)", "[49.97%]", "(scaled from 49.97%)" or "( +- 1.50% )" off the end. */
static bool take_percentage(struct span *text, struct pt_stat_line *line)
{
    struct span inside = span_trim(*text);
    char close = span_last(inside);
    if (close != ')' && close != ']')
        return false;
    const char *open = memrchr(inside.at, close == ')' ? '(' : '[', span_size(inside));
    if (!open)
        return false;
    inside = span_trim((struct span){open + 1, inside.end - 1});
    bool spread = span_take(&inside, "+-");
    span_take(&inside, "scaled from");
    span_skip_blanks(&inside);
    struct pt_stat_number percent;
    if (!pt_stat_take_number(&inside, &percent) || !span_is(inside, "%"))
        return false;
    (spread ? pt_stat_set_spread : pt_stat_set_share)(line, &percent);
    text->end = open;
    return true;
}

/* Takes the metric and the percentages off the end. */
static bool take_annotations(struct span *text, struct pt_stat_line *line)
{
    bool annotated = false;
    while (take_percentage(text, line))
        annotated = true;
    const char *hash = span_empty(*text) ? NULL : memchr(text->at, '#', span_size(*text));
    if (!hash || (hash > text->at && !is_blank(hash[-1])))
        return annotated;
    struct span metric = {hash + 1, text->end};
    struct pt_stat_number number;
    text->end = hash;
    span_skip_blanks(&metric);
    if (!pt_stat_take_number(&metric, &number))
        return annotated;
    if (number.lone && !line->mark)
        line->mark = number.mark;
    return true;
}

/* "1.5 [+- 0.1] seconds time elapsed", and the lines for user and system time. */
static bool parse_footer(struct span text, struct pt_stat_line *line)
{
    struct pt_stat_number seconds, error;
    if (!pt_stat_take_number(&text, &seconds))
        return false;
    span_skip_blanks(&text);
    bool has_error = span_take(&text, "+- ") && pt_stat_take_number(&text, &error);
    span_skip_blanks(&text);
    if (!span_take(&text, "seconds "))
        return false;
    take_percentage(&text, line);
    text = span_trim(text);
    line->kind = span_starts(text, "time elapsed") ? PT_STAT_ELAPSED
                 : span_is(text, "user")           ? PT_STAT_USER
                 : span_is(text, "sys")            ? PT_STAT_SYSTEM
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
    if ((span_size(fraction) == 9 || starts_value(rest) ||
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
            (starts_value(rest) || span_first(rest) == '#')) {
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
    if (place.core < 0 || starts_value(rest) ||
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

/* Fails if there are too few words or too many. */
static bool parse_words(struct span text, struct pt_stat_line *line, const struct shape *shape)
{
    line->name = span_take_word(&text);
    span_skip_blanks(&text);
    if (!span_empty(text) && *text.at != '(' && *text.at != '[' &&
        (pt_stat_is_unit(line->name) ||
         (shape->gap == 1 && !pt_stat_is_event(line->name) && !span_is(line->name, "raw")))) {
        line->unit = line->name;
        line->name = span_take_word(&text);
        span_skip_blanks(&text);
    }
    if (span_first(text) == '[' || span_starts(text, "(msec)") ||
        (span_is(line->name, "raw") && span_starts(text, "0x"))) {
        line->name.end = span_take_word(&text).end;
        span_skip_blanks(&text);
    }
    line->cgroup = span_take_word(&text);
    span_skip_blanks(&text);
    struct pt_stat_number number;
    return span_empty(text) && span_first(line->cgroup) != '(' && !pt_stat_is_unit(line->name) &&
           (is_letter(span_first(line->name)) || span_first(line->name) == '_' ||
            (is_digit(span_first(line->name)) && !pt_stat_number(line->name, &number) &&
             shape->gap > 1));
}

static bool is_counter(struct pt_stat_line *line, const struct pt_stat_context *context,
                       const struct shape *shape)
{
    bool spaced = shape->gap > 1;
    line->sure &=
        spaced || shape->annotated || pt_stat_is_unit(line->unit) || pt_stat_is_event(line->name);
    line->sure |= line->count.status != PT_MEASURED;
    if (line->sure)
        return true;
    if (context->titled)
        return line->sure = shape->annotated || shape->indented || spaced || context->flush_left ||
                            (span_empty(line->cgroup) && pt_stat_is_event(line->name));
    bool known = pt_stat_is_event(line->name);
    bool aligned = shape->indented && (shape->gap > 4 || pt_stat_is_unit(line->unit));
    line->sure = shape->annotated ? known || (shape->indented && spaced) : known && aligned;
    return line->sure || aligned || (known && (spaced || span_empty(line->cgroup)));
}

/* `text` starts where the value should be. */
static enum pt_stat_kind classify_unparsed(struct span text, const struct pt_stat_line *line,
                                           const struct pt_stat_context *context,
                                           const struct shape *shape)
{
    bool expected = line->sure || (context->titled && (shape->indented || shape->annotated));
    bool numeric = is_digit(span_first(text)) || span_first(text) == '<', known = false;
    span_take_word(&text);
    size_t gap = span_skip_blanks(&text);
    /* A row of --table. */
    if (span_first(text) == '(')
        return PT_STAT_METRIC;
    for (int i = 0; i < 3; i++, span_skip_blanks(&text))
        known |= pt_stat_is_event(span_take_word(&text));
    if (expected ? numeric || known : known && (shape->annotated || (shape->indented && gap > 1)))
        return PT_STAT_UNREADABLE;
    return shape->annotated ? PT_STAT_METRIC : PT_STAT_OTHER;
}

void pt_stat_parse_text(struct span text, const struct pt_stat_context *context,
                        struct pt_stat_line *line)
{
    *line = (struct pt_stat_line){.layout = PT_STAT_TEXT};
    const char *start = text.at;
    struct shape shape = {.indented = span_skip_blanks(&text) > 0};
    if (parse_footer(text, line))
        return;
    take_time(&text, line);
    struct span rest = text;
    bool valued = take_value(&rest, &line->count);
    if (!valued) {
        take_scope(&text, line);
        rest = text;
        valued = take_value(&rest, &line->count);
    }
    shape.indented |= valued && rest.at - start >= LEAST_VALUE_COLUMN;
    shape.gap = span_skip_blanks(&rest);
    /* In a bug report, an arrow starts the author's remark. */
    const char *arrow = span_find(rest, " <");
    if (arrow && arrow + 2 < rest.end && strchr("-=<", arrow[2]))
        rest.end = arrow;
    shape.annotated = take_annotations(&rest, line);
    line->complete = rest.end < text.end;
    text.end = rest.end;
    if (span_empty(text)) {
        line->kind = shape.annotated ? PT_STAT_MORE : PT_STAT_OTHER;
    } else if (valued && parse_words(rest, line, &shape)) {
        line->kind = is_counter(line, context, &shape) ? PT_STAT_COUNTER : PT_STAT_OTHER;
        line->complete |= is_blank(span_last(rest));
    } else {
        line->kind = classify_unparsed(text, line, context, &shape);
    }
}
