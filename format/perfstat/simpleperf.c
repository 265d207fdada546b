/*
 * Parses a line of Android's simpleperf stat, whose text and CSV have the same columns:
 *   [THREAD PID TID] [CPU] COUNT EVENT # COMMENT [(SHARE%)]
 * It prints the same in every locale. Unlike perf, it does not scale a count that ran for only a
 * share of the time.
 */
#include "format/perfstat/line.h"

enum {
    MOST_IDS = 3
};

static bool parse_footer(struct span text, struct pt_stat_line *line)
{
    struct pt_stat_number seconds;
    if (!span_take(&text, "Total test time"))
        return false;
    line->layout = span_take(&text, ",") ? PT_STAT_CSV : PT_STAT_TEXT;
    line->kind = PT_STAT_ELAPSED;
    return (line->layout == PT_STAT_CSV || span_take(&text, ": ")) &&
           pt_stat_take_number(&text, &seconds) &&
           (seconds.places == 6 || line->layout == PT_STAT_CSV) &&
           span_starts(text, line->layout == PT_STAT_CSV ? ",seconds" : " seconds") &&
           pt_stat_scale(&seconds, 9, &line->time_ns) && line->time_ns <= INT64_MAX;
}

/* Takes the last column off `text`. */
static struct span take_last(struct span *text, const char *separator)
{
    struct span rest = span_trim(*text), column = rest;
    while (!span_empty(rest) && !span_ends(rest, separator))
        rest.end--;
    column.at = rest.end;
    *text = (struct span){rest.at, span_empty(rest) ? rest.at : rest.end - strlen(separator)};
    return span_trim(column);
}

static bool parse_count(struct span text, struct pt_stat_line *line)
{
    struct pt_stat_number *value = &line->count.value;
    if (!pt_stat_take_number(&text, value))
        return false;
    if (span_is(text, "(ms)")) {
        line->unit = (struct span){text.at + 1, text.end - 1};
        return value->places == 6;
    }
    if (value->ambiguous && value->mark == ',')
        pt_stat_regroup(value);
    return span_empty(text) && !value->places;
}

/* The columns before the count. Only their number tells which they are. */
static bool parse_place(struct span text, const char *separator, struct pt_stat_line *line)
{
    int32_t ids[MOST_IDS];
    size_t count = 0;
    for (struct span rest = text; count < MOST_IDS; text = rest) {
        struct span column = take_last(&rest, separator);
        struct pt_stat_number id;
        /* The first of several columns is a thread's name, even if that is a number. */
        if (!span_is_digits(column) || !pt_stat_number(column, &id) || id.whole > INT32_MAX ||
            (count && span_empty(rest)))
            break;
        ids[count++] = (int32_t)id.whole;
    }
    line->scope = span_trim(text);
    line->cpu = count % 2 ? ids[0] : PT_ANY;
    line->tid = count >= 2 ? ids[count - 2] : PT_ANY;
    line->pid = count >= 2 ? ids[count - 1] : PT_ANY;
    return span_empty(line->scope) == (count < 2);
}

/* In CSV, the event is the first name that follows a count. */
static const char *find_comment(struct span text)
{
    struct span field = {text.at, text.at};
    bool counted = false;
    for (; (field.end = span_find((struct span){field.at, text.end}, ","));
         field.at = field.end + 1) {
        if (counted && is_letter(span_first(field)))
            return field.end;
        counted = span_is_digits(field) || span_ends(field, "(ms)");
    }
    return NULL;
}

/* On one CPU, the share is mostly that of the time which the task spent there. */
static void parse_share(struct span comment, struct pt_stat_line *line)
{
    const char *sign = span_find(comment, "%)");
    const char *open = sign ? memrchr(comment.at, '(', (size_t)(sign - comment.at)) : NULL;
    struct pt_stat_number percent;
    if (line->cpu < 0 && open && pt_stat_number((struct span){open + 1, sign}, &percent))
        pt_stat_set_share(line, &percent);
}

static bool is_csv_comment(struct span text)
{
    if (span_empty(span_take_digits(&text)) || !span_take(&text, "."))
        return false;
    size_t places = span_size(span_take_digits(&text));
    span_take(&text, "%");
    return (places == 3 || places == 6) && span_take(&text, ",") && !is_digit(span_first(text));
}

static bool parse_row(struct span text, bool expected, struct pt_stat_line *line)
{
    bool csv = span_last(text) == ',';
    const char *end = csv ? find_comment(text) : span_find(text, "  #");
    if (!end && !csv)
        end = span_find(text, " # ");
    if (!end)
        return false;
    struct span columns = {text.at, end}, comment = {end + 1, text.end};
    line->kind = PT_STAT_COUNTER;
    line->layout = csv ? PT_STAT_CSV : PT_STAT_TEXT;
    line->name = take_last(&columns, csv ? "," : " ");
    if (!pt_stat_is_name(line->name) || !parse_count(take_last(&columns, csv ? "," : " "), line) ||
        !parse_place(columns, csv ? "," : "  ", line))
        return false;
    parse_share(comment, line);
    line->has_metric = !csv;
    if (expected || !span_empty(line->unit))
        return true;
    /* Without a title, it takes an event, and a thread or a comment such as "1.800000,GHz". */
    bool known = pt_stat_is_event(line->name);
    return csv && (is_csv_comment(comment) ? known || pt_stat_is_technical(line->name)
                                           : known && line->tid >= 0);
}

/* Whether a line of CSV has an event and its comment, whatever has become of the other columns. */
static bool has_csv_event(struct span text)
{
    for (struct span rest = text; span_last(text) == ',' && !span_empty(rest);) {
        struct span field = take_last(&rest, ",");
        if (pt_stat_is_event(field) && is_csv_comment((struct span){field.end + 1, text.end}))
            return true;
    }
    return false;
}

bool pt_stat_parse_simpleperf(struct span text, const struct pt_stat_context *context,
                              struct pt_stat_line *line)
{
    struct pt_stat_line parsed = {.sure = true, .complete = true, .simpleperf = true, .mark = '.'};
    text = span_trim(text);
    if (span_starts(text, "Total test time") ? parse_footer(text, &parsed)
                                             : parse_row(text, context->simpleperf, &parsed))
        *line = parsed;
    else if (has_csv_event(text))
        *line = (struct pt_stat_line){PT_STAT_UNREADABLE, PT_STAT_CSV, .sure = true};
    else
        return false;
    return true;
}
