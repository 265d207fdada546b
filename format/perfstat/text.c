/*
 * Parses a line of perf stat's default output, going by its spacing and by known event names.
 *
 * The layout is:
 *   [TIME] [SCOPE [CPUS]] VALUE [UNIT] EVENT [CGROUP] [# METRIC] [( +- SPREAD% )] [(SHARE%)]
 * The hard part is telling it from a program's own "1024 rows". People also add remarks after a
 * row, and mail programs wrap it, so the percentages are looked for wherever they stand.
 */
#include "format/perfstat/line.h"

enum {
    MOST_THREAD_NAME = 80,
    MOST_ANNOTATION_BYTES = 200,
    LEAST_UNLIKE_LINE_NUMBER = 10000,
    WIDE_GAP = 5,           /* perf leaves room for a unit between a value and its event */
    LEAST_NAME_WIDTH = 25,  /* perf pads an event's name to this before a cgroup */
    LEAST_VALUE_COLUMN = 14 /* where the value ends, in the narrowest layout that perf has had */
};

/* How a line is spaced. */
struct shape {
    const char *start;
    bool indented;  /* the value is right-aligned, or follows other columns */
    bool annotated; /* it has a metric or a percentage */
    bool remarked;  /* somebody's remark follows the event */
    bool worded;    /* a word follows it closely, as in prose, and not in the cgroup's column */
    size_t gap;     /* after the value */
};

static bool starts_value(struct span text)
{
    return is_digit(span_first(text)) || span_starts(text, "<not ");
}

static inline bool drop_end(struct span *text, const char *word)
{
    bool found = span_ends(*text, word);
    if (found)
        *text = span_trim((struct span){text->at, text->end - strlen(word)});
    return found;
}

/*
 * Reads "( +- 1.50% )", "(49.97%)", "[49.97%]" or "(scaled from 49.97%)" around a percent sign, or
 * the part that a wrapped line has of it. Returns where it starts, or NULL.
 */
static const char *read_percentage(struct span text, const char *sign, struct pt_stat_line *line)
{
    struct span digits = {sign, sign}, after = {sign + 1, text.end};
    while (digits.at > text.at && !is_blank(digits.at[-1]) && !strchr("([-", digits.at[-1]))
        digits.at--;
    struct span before = span_trim((struct span){text.at, digits.at});
    span_take(&digits, "\u00b1");
    struct pt_stat_number percent;
    if (!pt_stat_number(digits, &percent))
        return NULL;
    if (drop_end(&before, "+-") || drop_end(&before, "\u00b1") ||
        span_ends((struct span){text.at, digits.at}, "\u00b1") ||
        (span_empty(before) && span_starts(after, " )"))) {
        drop_end(&before, "(");
        if (!line->count.has_spread)
            pt_stat_set_spread(line, &percent);
        return before.end;
    }
    drop_end(&before, "from");
    drop_end(&before, "scaled");
    span_skip_blanks(&after);
    if (!(span_empty(before) || drop_end(&before, "(") || drop_end(&before, "[")) ||
        !(span_take(&after, ")") || span_take(&after, "]")))
        return NULL;
    span_skip_blanks(&after);
    /* A remark may have a percentage too. perf's has two places, and stands apart or last. */
    bool apart = span_empty(before) || span_starts((struct span){before.end, sign}, "  ");
    if (span_last(before) != ')' && !(apart && percent.places == 2) &&
        (span_find(before, " <") || span_find(before, " --") ||
         (percent.places != 2 && !span_empty(after))))
        return NULL;
    if (!line->has_share)
        pt_stat_set_share(line, &percent);
    return before.end;
}

/* Whether the text breaks off in a percentage, as in "( +-  9.0". A mail wraps between words. */
static bool ends_in_percentage(struct span text)
{
    text = span_trim(text);
    bool closable = drop_end(&text, "%"), figure = is_digit(span_last(text));
    while (is_digit(span_last(text)) || span_last(text) == '.' || span_last(text) == ',')
        figure |= is_digit(*--text.end);
    text = span_trim(text);
    return figure && (span_ends(text, " (") || span_ends(text, " [") ||
                      (!closable && span_ends(text, "( +-")));
}

/* Reads the metric and the percentages, and cuts `text` before the first of them. */
static bool take_annotations(struct span *text, struct pt_stat_line *line)
{
    const struct span whole = *text;
    bool annotated = false;
    struct span piece = whole;
    for (const char *sign; (sign = span_find(piece, "%")); piece.at = sign + 1) {
        /* Only so much is looked at, so that a long line takes linear time. */
        struct span near = {sign - PT_MIN(sign - whole.at, MOST_ANNOTATION_BYTES), whole.end};
        const char *start = read_percentage(near, sign, line);
        if (start && !annotated)
            text->end = start;
        annotated |= start != NULL;
    }
    const char *hash = span_find(whole, "#");
    if (!hash || (hash > whole.at && !is_blank(hash[-1])))
        return annotated;
    struct span metric = {hash + 1, whole.end};
    struct pt_stat_number number;
    text->end = PT_MIN(text->end, hash);
    span_skip_blanks(&metric);
    line->has_metric = true;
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
    take_annotations(&text, line);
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

/* A remark starts with a sign, such as <-- or // or a bracket. */
static bool starts_word(struct span text)
{
    char first = span_first(text);
    return is_letter(first) || is_digit(first) || first == '_' ||
           (first == '/' && !span_starts(text, "//") && !span_starts(text, "/*"));
}

/* Fails if there are too few words or too many. */
static bool parse_words(struct span text, struct pt_stat_line *line, struct shape *shape)
{
    line->name = span_take_word(&text);
    span_skip_blanks(&text);
    if (starts_word(text) && span_first(line->name) != '|' &&
        (pt_stat_is_unit(line->name) ||
         (shape->gap == 1 && !pt_stat_is_event(line->name) && !span_is(line->name, "raw")))) {
        line->unit = line->name;
        line->name = span_take_word(&text);
        span_skip_blanks(&text);
    }
    if (!pt_stat_is_name(line->name) || (is_digit(*line->name.at) && shape->gap == 1))
        return false;
    struct span rest = text, suffix = span_take_word(&rest);
    if ((span_first(suffix) == '[' && span_last(suffix) == ']' && is_letter(suffix.at[1])) ||
        span_is(suffix, "(msec)") || (span_is(line->name, "raw") && span_starts(suffix, "0x"))) {
        line->name.end = suffix.end;
        text = span_trim(rest);
    }
    shape->worded = starts_word(text) && text.at == line->name.end + 1 &&
                    span_size(line->name) < LEAST_NAME_WIDTH;
    if (starts_word(text))
        line->cgroup = span_take_word(&text);
    span_skip_blanks(&text);
    shape->remarked = !span_empty(text);
    line->columns.name = (uint32_t)(line->name.at - shape->start);
    return !starts_word(text);
}

static bool is_counter(struct pt_stat_line *line, const struct pt_stat_context *context,
                       const struct shape *shape)
{
    bool spaced = shape->gap > 1, has_unit = pt_stat_is_unit(line->unit);
    line->sure &= spaced || shape->annotated || has_unit || pt_stat_is_event(line->name);
    line->sure |= line->count.status != PT_MEASURED;
    if (line->sure)
        return true;
    bool known = pt_stat_is_event(line->name), technical = pt_stat_is_technical(line->name);
    bool bare = span_empty(line->cgroup), laid_out = spaced || has_unit;
    bool wide = shape->indented && (shape->gap >= WIDE_GAP || has_unit);
    /* By itself. */
    line->sure = shape->annotated ? known || (shape->indented && spaced) : known && wide;
    /* By the row above. */
    line->sure |= shape->indented && line->columns.name == context->columns.name &&
                  line->columns.value_end == context->columns.value_end;
    /* By the title above, unless the line may be the rest of it or of a row. */
    bool first = !context->columns.name && span_empty(line->unit);
    if (context->titled && context->adjacent)
        line->sure |= laid_out || (bare && (known || technical)) ||
                      (!context->wraps && (shape->annotated || first));
    if (context->titled)
        line->sure |= (shape->annotated || wide) && (technical || laid_out);
    /* Otherwise it is a counter only if the input has nothing better. */
    if (line->sure || shape->worded)
        return line->sure;
    if (known)
        return spaced || (bare && !shape->remarked);
    return wide && technical &&
           (line->columns.value_end >= LEAST_VALUE_COLUMN ||
            line->count.value.whole >= LEAST_UNLIKE_LINE_NUMBER || line->count.value.mark);
}

/* Whether a number starts somewhere in the text. The 1 of "L1-dcache" is none. */
static bool has_figure(struct span text)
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

/* Whether an event follows something like a value anywhere in the text, as it does in a row. */
static bool has_pair(struct span text, const struct pt_stat_line *line,
                     const struct pt_stat_context *context, const struct shape *shape)
{
    struct span value = span_take_word(&text);
    for (bool first = true; !span_empty(text); first = false) {
        size_t gap = span_skip_blanks(&text);
        struct span word = span_take_word(&text);
        if (pt_stat_is_unit(word)) {
            span_skip_blanks(&text);
            word = span_take_word(&text);
            gap = WIDE_GAP;
        }
        bool spaced = gap > 1;
        bool figure = has_figure(value) || span_last(value) == '>' || span_ends(value, "&gt;");
        figure |= line->timed && spaced;
        bool known = pt_stat_is_event(bare_word(word)) ||
                     (first && figure && context->adjacent && pt_stat_is_technical(word));
        bool aligned = spaced && word.at - shape->start == context->columns.name;
        /* Between intervals, a line without a time is mostly the program's. */
        bool laid_out = context->timed && !line->timed ? gap >= WIDE_GAP
                                                       : spaced || shape->annotated || line->timed;
        if (aligned ? known || (figure && pt_stat_is_name(word)) : known && figure && laid_out)
            return true;
        value = word;
    }
    return false;
}

/* `text` goes from where the value should be up to the annotations. */
static enum pt_stat_kind classify_unparsed(struct span text, struct pt_stat_line *line,
                                           const struct pt_stat_context *context,
                                           const struct shape *shape)
{
    struct span rest = text, first = span_take_word(&rest);
    bool stamped = line->sure, numeric = starts_value(text);
    span_skip_blanks(&rest);
    /* A row of --table. */
    if (numeric && (span_starts(rest, "(+") || span_starts(rest, "(-")))
        return PT_STAT_BLANK;
    size_t end = (size_t)(first.end - shape->start);
    bool aligned = context->columns.name ? end == context->columns.value_end
                                         : context->titled && end >= LEAST_VALUE_COLUMN;
    /* A row may have broken off in its value. */
    aligned |= pt_stat_hardware(line->scope, &(struct pt_place){0}) ||
               (context->titled && span_empty(rest));
    bool laid_out = line->has_metric || span_find(span_trim(text), "  ");
    line->sure = has_pair(text, line, context, shape) || (stamped && numeric && aligned) ||
                 (context->adjacent && context->timed == line->timed &&
                  ((numeric && aligned) || (shape->annotated && laid_out && has_figure(text))));
    if (line->sure || (stamped && (numeric || (!line->has_metric && has_figure(text)))))
        return PT_STAT_UNREADABLE;
    if (line->has_metric)
        return stamped || (shape->annotated && context->adjacent) ? PT_STAT_METRIC : PT_STAT_OTHER;
    /* What is left of a wrapped metric is words, unlike a program's "12 of 20 (60.00%)". */
    bool wrapped = line->count.has_spread ? context->adjacent || context->wraps
                                          : shape->annotated && context->wraps && !has_figure(text);
    return wrapped ? PT_STAT_MORE : PT_STAT_OTHER;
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

static void reject(struct pt_stat_line *line, const char *cause)
{
    line->kind = PT_STAT_UNREADABLE;
    line->sure = true;
    line->cause = cause;
}

static void parse_line(struct span text, const struct pt_stat_context *context,
                       struct pt_stat_line *line)
{
    struct shape shape = {.start = text.at};
    shape.indented = span_skip_blanks(&text) > 0;
    if (parse_footer(text, line))
        return;
    if (context->continues) {
        take_annotations(&text, line);
        line->kind = PT_STAT_MORE;
        return;
    }
    take_time(&text, line);
    struct span rest = text;
    bool valued = take_value(&rest, &line->count);
    if (!valued) {
        take_scope(&text, line);
        rest = text;
        valued = take_value(&rest, &line->count);
    }
    line->columns.value_end = (uint32_t)(rest.at - shape.start);
    shape.indented |= valued && line->columns.value_end >= LEAST_VALUE_COLUMN;
    shape.gap = span_skip_blanks(&rest);
    shape.annotated = take_annotations(&rest, line);
    struct span words = {text.at, rest.end};
    if (span_empty(words)) {
        if (context->adjacent || context->wraps) {
            if (shape.annotated || span_is(span_trim(text), "#"))
                line->kind = PT_STAT_MORE;
        } else if (span_take(&text, "#") && span_find(text, " # ") &&
                   has_pair(span_trim(text), line, context, &shape)) {
            reject(line, "is a counter in a comment (remove the #)");
        }
    } else if (valued && parse_words(rest, line, &shape)) {
        line->kind = is_counter(line, context, &shape) ? PT_STAT_COUNTER : PT_STAT_OTHER;
        if (line->kind == PT_STAT_COUNTER && has_twin(text, line->name))
            reject(line, PT_STAT_JOINED);
        line->complete = rest.end < text.end || shape.remarked || is_blank(span_last(rest));
    } else {
        line->kind = classify_unparsed(words, line, context, &shape);
        line->complete = rest.end < text.end;
    }
}

void pt_stat_parse_text(struct span text, const struct pt_stat_context *context,
                        struct pt_stat_line *line)
{
    *line = (struct pt_stat_line){.layout = PT_STAT_TEXT};
    parse_line(text, context, line);
    bool is_row = line->kind == PT_STAT_MORE || (line->kind == PT_STAT_COUNTER && line->sure);
    if (is_row && ends_in_percentage(text)) {
        reject(line, "breaks off in its spread or its running share (give whole lines)");
        line->complete = false;
    }
}
