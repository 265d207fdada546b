#include "format/perfstat/lines.h"

#include "format/perfstat/cause.h"

enum {
    MOST_WRAPS = 2,
    MOST_TITLE_WRAPS = 50
};

void pt_stat_lines_deinit(struct pt_stat_lines *lines)
{
    pt_buf_deinit(&lines->clean);
}

/* Moves past the digits that come next, and any padding before them if `padded`. */
static bool take_figure(struct span *text, bool padded)
{
    struct span rest = *text;
    if (padded)
        span_skip_blanks(&rest);
    if (span_empty(span_take_digits(&rest)))
        return false;
    *text = rest;
    return true;
}

/* Moves past `like`, in which any number stands for any other. */
static bool take_like(struct span *text, const char *like)
{
    struct span rest = *text, pattern = span_of(like);
    while (!span_empty(pattern)) {
        /* The blanks at the start of a line may be perf's, before a count. */
        bool padded = pattern.at > like || is_blank(*like);
        if (take_figure(&pattern, true) ? !take_figure(&rest, padded)
                                        : span_empty(rest) || *rest.at++ != *pattern.at++)
            return false;
    }
    *text = rest;
    return true;
}

/* Moves past the signs that quote a line or make it a comment: "> > ", "| ", " * " or "//". */
static void take_margin(struct span *text, const char *separator)
{
    for (const char *at = text->at; at < text->end; at++) {
        if (*at == ' ')
            continue;
        bool slash = *at == '/' && span_starts((struct span){at, text->end}, "//");
        if (*at == *separator || !(slash || *at == '>' || *at == '|' || *at == '*'))
            break;
        at += slash;
        text->at = at + 1;
    }
}

/* Removes a byte-order mark, the quoting of a mail, and a log's time stamp or label. */
static struct span strip(const struct pt_stat_lines *lines, struct span text)
{
    span_take(&text, "\ufeff");
    if (*lines->prefix && take_like(&text, lines->prefix))
        return text;
    take_margin(&text, lines->context.separator);
    if (take_like(&text, "0000-00-00T00:00:00")) {
        span_take_word(&text);
        span_take(&text, " ");
    }
    return text;
}

static bool parse_heading(struct pt_stat_lines *lines, struct span text)
{
    static const struct {
        const char *start, *also[2];
        enum pt_stat_kind kind;
        bool simpleperf;
    } headings[] = {
        {"Performance counter stats for", .kind = PT_STAT_TITLE},
        {"# started on", .kind = PT_STAT_STARTED},
        {"#  ", {" time ", " counts "}, .kind = PT_STAT_HEADING},
        {"Performance counter statistics:", .kind = PT_STAT_TITLE, .simpleperf = true},
        {"Performance counter statistics,", .kind = PT_STAT_TITLE, .simpleperf = true},
        {"# ", {" count ", " event_name "}, .kind = PT_STAT_TITLE, .simpleperf = true},
    };
    for (size_t i = 0; i < PT_COUNT(headings); i++) {
        const char *at = span_find(text, headings[i].start), *const *also = headings[i].also;
        if (!at || (*also && !(span_find(text, also[0]) && span_find(text, also[1]))))
            continue;
        struct span rest = {at + strlen(headings[i].start), text.end};
        rest.at = headings[i].simpleperf ? rest.end : rest.at;
        lines->line = (struct pt_stat_line){.kind = headings[i].kind,
                                            .simpleperf = headings[i].simpleperf,
                                            .name = span_trim(rest)};
        struct span prefix = {lines->text.at, at};
        /* A quote is a spreadsheet's, around the first field. */
        while (is_blank(span_last(prefix)) || span_last(prefix) == '"')
            prefix.end--;
        size_t size = span_size(prefix) < sizeof lines->prefix ? span_size(prefix) : 0;
        *(char *)mempcpy(lines->prefix, prefix.at, size) = '\0';
        return true;
    }
    return false;
}

static const struct pt_stat_line broken_object = {PT_STAT_UNREADABLE, PT_STAT_JSON, .sure = true};

static bool parse_object(struct pt_stat_lines *lines, struct span text)
{
    const char *brace = span_find(text, "{");
    if (!brace)
        return false;
    const char *end = pt_stat_parse_json((struct span){brace, text.end}, &lines->line);
    if (span_find((struct span){end, text.end}, "\"counter-value\""))
        lines->rest = (struct span){end, text.end};
    return lines->line.kind != PT_STAT_OTHER || lines->rest.at;
}

static bool is_certain(const struct pt_stat_line *line)
{
    return line->kind == PT_STAT_COUNTER ? line->sure : line->kind > PT_STAT_COUNTER;
}

/* Keeps the more telling of two readings of a line. */
static void prefer(struct pt_stat_line *best, const struct pt_stat_line *other)
{
    bool fuller = best->kind == PT_STAT_UNREADABLE && other->kind == PT_STAT_UNREADABLE &&
                  other->has_running && !best->has_running;
    if (other->kind == PT_STAT_COUNTER
            ? best->kind != PT_STAT_COUNTER || (other->sure && !best->sure)
            : fuller || (best->kind == PT_STAT_OTHER && other->kind != PT_STAT_OTHER))
        *best = *other;
}

static void parse_any_layout(struct pt_stat_lines *lines, struct span text)
{
    struct pt_stat_line *line = &lines->line, other = {0};
    struct pt_stat_context *context = &lines->context;
    struct span content = text;
    span_skip_blanks(&content);
    if (span_empty(content)) {
        *line = (struct pt_stat_line){.kind = PT_STAT_BLANK};
        return;
    }
    if (*content.at == '{' && parse_object(lines, content))
        return;
    if (context->simpleperf && pt_stat_parse_simpleperf(text, context, line))
        return;
    if (lines->layout == PT_STAT_CSV) {
        pt_stat_parse_csv(text, context->separator, line);
        if (is_certain(line))
            return;
        other = *line;
    }
    pt_stat_parse_text(text, context, line);
    if ((line->kind == PT_STAT_COUNTER && line->sure) || parse_heading(lines, text))
        return;
    struct pt_stat_line as_text = *line;
    if (span_find(content, "\"counter-value\"")) {
        if (!parse_object(lines, content))
            *line = broken_object;
        return;
    }
    *line = other;
    prefer(line, &as_text);
    if (line->kind >= PT_STAT_ELAPSED || line->kind == PT_STAT_MORE ||
        pt_stat_parse_simpleperf(text, context, line))
        return;
    /* Under a title, the blanks between columns could pass for a separator. */
    pt_stat_guess_csv(text, context, &other);
    if (other.has_running || !context->titled)
        prefer(line, &other);
}

/* perftape stat ends a row with a note if its count, or only its metric, lacks a part. */
static void parse(struct pt_stat_lines *lines, struct span text)
{
    static const char of_count[] = "(partial)", of_metric[] = "(metric partial)";
    struct span trimmed = span_trim_end(text);
    bool partial = span_ends(trimmed, of_count);
    if (partial || span_ends(trimmed, of_metric))
        text.end = trimmed.end - strlen(partial ? of_count : of_metric);
    parse_any_layout(lines, text);
    lines->line.count.partial = partial || span_ends(trimmed, "(partial)\"}");
}

/* The last of perf's time stamps that follows a blank, or NULL. */
static const char *find_time(struct span text)
{
    const char *found = NULL;
    while (!span_empty(text)) {
        span_take_word(&text);
        span_skip_blanks(&text);
        struct span rest = text;
        if (!span_empty(span_take_digits(&rest)) && span_take(&rest, ".") &&
            span_size(span_take_digits(&rest)) == 9)
            found = text.at;
    }
    return found;
}

static void classify(struct pt_stat_lines *lines)
{
    struct span text = strip(lines, lines->text);
    lines->content = text;
    parse(lines, text);
    if (lines->line.kind > PT_STAT_UNREADABLE && lines->line.kind != PT_STAT_METRIC)
        return;
    /* A program that leaves its line unfinished gets perf's next interval appended to it. */
    text = span_trim(text);
    text.at = find_time(text);
    if (!text.at || lines->rest.at)
        return;
    struct pt_stat_line whole = lines->line;
    parse(lines, text);
    if (lines->line.kind != PT_STAT_COUNTER || !lines->line.sure)
        lines->line = whole;
    else if (span_first(lines->content) == '-' && pt_stat_is_changed(lines->content))
        lines->line.kind = PT_STAT_UNREADABLE;
}

/* Whether what follows binary data has its start. perf pads the time of an interval with blanks. */
static bool is_whole(const struct pt_stat_lines *lines)
{
    const struct pt_stat_line *line = &lines->line;
    char first = span_first(lines->text);
    if (line->kind == PT_STAT_COUNTER)
        return line->sure && (first == '{' || (line->timed && is_blank(first)));
    return line->kind == PT_STAT_TITLE || line->kind == PT_STAT_STARTED;
}

/* Turns down what parsed, but cannot be what perf printed. */
static void check(struct pt_stat_lines *lines)
{
    struct pt_stat_line *line = &lines->line;
    if (lines->binary && !is_whole(lines))
        *line = (struct pt_stat_line){.kind = PT_STAT_OTHER};
    bool counter = line->kind == PT_STAT_COUNTER;
    if ((counter && lines->too_long) ||
        ((counter || line->kind == PT_STAT_MORE) && pt_stat_is_encoded(lines->content))) {
        line->kind = PT_STAT_UNREADABLE;
        line->sure |= !counter;
        lines->rest = (struct span){0};
    } else if (line->kind == PT_STAT_TITLE && span_find(line->name, "seconds time elapsed")) {
        pt_stat_reject(line, PT_STAT_JOINED);
    } else if (counter && !line->sure && strchr("|*/", span_first(span_trim(lines->text))) &&
               line->columns.name <= line->columns.value_end + 1) {
        /* An item of a list, or a row of somebody's table. */
        line->kind = PT_STAT_OTHER;
    }
}

/* After a row or a part of one, which the next lines may continue. */
static void follow_row(struct pt_stat_lines *lines, bool was_wrapping)
{
    const struct pt_stat_line *line = &lines->line;
    struct pt_stat_context *context = &lines->context;
    if (line->kind == PT_STAT_COUNTER)
        lines->layout = line->layout;
    if (line->kind == PT_STAT_COUNTER && line->sure) {
        context->adjacent = true;
        context->timed = line->timed;
        context->spaced |= line->gap > 1;
        context->columns = line->columns;
    }
    bool has_spread = line->count.has_spread && line->layout == PT_STAT_TEXT;
    bool may_go_on = line->has_metric || line->has_remark || has_spread;
    if (may_go_on || (was_wrapping && line->kind == PT_STAT_MORE))
        context->wraps = MOST_WRAPS;
    bool before_metric = span_last(span_trim_end(lines->content)) == '#';
    bool encoded_break = span_last(lines->content) == '=' && line->kind == PT_STAT_UNREADABLE;
    context->continues = context->adjacent && !line->simpleperf && (before_metric || encoded_break);
}

/* After a line that begins or ends a table. */
static void follow_heading(struct pt_stat_context *context, const struct pt_stat_line *line)
{
    context->titled = context->adjacent = line->kind == PT_STAT_TITLE;
    context->simpleperf = context->titled && line->simpleperf;
    context->timed = line->kind == PT_STAT_HEADING;
    context->spaced = false;
    context->columns = (struct pt_stat_columns){0};
    if (line->kind == PT_STAT_ELAPSED)
        context->wraps = MOST_WRAPS;
    else if (context->titled && !line->simpleperf && span_last(line->name) != ':')
        context->wraps = MOST_TITLE_WRAPS;
}

/* Whether text below a row is not the rest of it, but something like "After:". */
static bool is_label(const struct pt_stat_lines *lines)
{
    return lines->context.columns.name &&
           (lines->after_blank || span_last(span_trim_end(lines->content)) == ':');
}

/* Notes what the latest line tells about the next. */
static void update_context(struct pt_stat_lines *lines)
{
    struct pt_stat_line *line = &lines->line;
    struct pt_stat_context *context = &lines->context;
    uint8_t wraps = context->wraps;
    line->adjacent = context->adjacent;
    context->wraps = 0;
    context->continues = false;
    if (line->kind != PT_STAT_BLANK)
        context->after_text = line->kind == PT_STAT_OTHER;
    switch (line->kind) {
    case PT_STAT_COUNTER:
    case PT_STAT_MORE:
    case PT_STAT_METRIC:
    case PT_STAT_UNREADABLE:
        follow_row(lines, wraps > 0);
        break;
    case PT_STAT_OTHER:
        context->adjacent &= wraps > 0 && !is_label(lines);
        context->wraps = wraps - (wraps > 0);
        break;
    case PT_STAT_HEADING:
    case PT_STAT_STARTED:
    case PT_STAT_TITLE:
    case PT_STAT_ELAPSED:
        follow_heading(context, line);
        break;
    default:
        break;
    }
}

struct pt_error *pt_stat_lines_next(struct pt_stat_lines *lines)
{
    struct pt_stat_line *line = &lines->line;
    struct span rest = lines->rest;
    lines->rest = (struct span){0};
    lines->binary = lines->erased = false;
    if (rest.at) {
        if (!parse_object(lines, rest))
            *line = broken_object;
        line->adjacent = true;
        return NULL;
    }
    PT_TRY(pt_stat_lines_cut(lines));
    if (!lines->taken) {
        *line = (struct pt_stat_line){.kind = PT_STAT_END};
        return NULL;
    }
    classify(lines);
    check(lines);
    update_context(lines);
    lines->after_blank = line->kind == PT_STAT_BLANK;
    return NULL;
}

/* Moves the latest line's text out of the input's buffer. */
static struct pt_error *detach(struct pt_stat_lines *lines)
{
    const char *old = lines->text.at;
    size_t size = span_size(lines->text);
    if (old == lines->clean.at)
        return NULL;
    lines->clean.len = 0;
    char *copy = pt_buf_room(&lines->clean, size);
    if (!copy)
        return pt_fail_memory();
    memcpy(copy, old, size);
    struct pt_stat_line *line = &lines->line;
    struct span *spans[] = {&lines->text, &lines->content, &lines->rest, &line->scope,
                            &line->unit,  &line->name,     &line->cgroup};
    for (size_t i = 0; i < PT_COUNT(spans); i++)
        if (spans[i]->at)
            *spans[i] = (struct span){copy + (spans[i]->at - old), copy + (spans[i]->end - old)};
    return NULL;
}

struct pt_error *pt_stat_lines_look_ahead(struct pt_stat_lines *lines,
                                          char (*test)(const struct pt_stat_line *line),
                                          char *answer, uint64_t *end)
{
    struct pt_input *input = lines->input;
    PT_TRY(detach(lines));
    PT_TRY(pt_input_spool(input));
    uint64_t offset = input->offset;
    bool (*wait)(void *) = input->wait;
    input->wait = NULL;
    struct pt_stat_lines ahead = *lines;
    ahead.clean = (struct pt_buf){0};
    struct pt_error *error = NULL;
    for (*answer = 0; !error && !*answer && ahead.line.kind != PT_STAT_END;) {
        error = pt_stat_lines_next(&ahead);
        *answer = test(&ahead.line);
    }
    pt_stat_lines_deinit(&ahead);
    *end = *answer ? input->offset : UINT64_MAX;
    input->wait = wait;
    return error ? error : pt_input_seek(input, offset);
}
