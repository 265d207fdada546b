/*
 * Parses a line of perf stat -x, and guesses the separator by trying those that the line suggests.
 *
 * perf quotes nothing, so a separator can also be part of a name or a number:
 *   [TIME] [SCOPE [CPUS]] VALUE [UNIT] EVENT [CGROUP] [SPREAD%] [RUNNING SHARE] [METRIC UNIT]
 */
#include "format/perfstat/line.h"

enum {
    MOST_FIELDS = 64,
    LOOKAHEAD = 4,
    MOST_GUESSES = 12
};

struct fields {
    struct span at[MOST_FIELDS + LOOKAHEAD]; /* empty ones follow the last */
    size_t count;
    const char *separator;
    bool comma;
};

static const char *find_separator(struct span text, const char *separator, size_t size)
{
    /* There is no separator yet in simpleperf's CSV, and a line has no NUL. */
    const char *at = size <= 1 ? memchr(text.at, *separator, span_size(text))
                               : memmem(text.at, span_size(text), separator, size);
    return at ? at : text.end;
}

static void split(struct span text, const char *separator, struct fields *fields)
{
    size_t size = strlen(separator);
    fields->count = 0;
    fields->separator = separator;
    fields->comma = size == 1 && *separator == ',';
    while (span_first(text) == ' ')
        text.at++;
    while (fields->count < MOST_FIELDS) {
        /* Spreadsheets add the quotes. */
        char first = span_first(text);
        const char *close = first == '"' || first == '<'
                                ? memchr(text.at + 1, first == '<' ? '>' : '"', span_size(text) - 1)
                                : NULL;
        struct span field = {
            text.at,
            find_separator((struct span){close ? close : text.at, text.end}, separator, size)};
        text.at = field.end;
        if (first == '"' && close == field.end - 1)
            field = (struct span){field.at + 1, close};
        if (is_blank(span_first(field)) || is_blank(span_last(field)))
            field = span_trim(field);
        fields->at[fields->count++] = field;
        if (span_empty(text))
            break;
        text.at += size;
    }
    for (size_t i = 0; i < LOOKAHEAD; i++)
        fields->at[fields->count + i] = (struct span){text.end, text.end};
}

static bool parse_value(struct span field, struct pt_stat_count *count, bool *exact)
{
    struct span rest = field;
    *exact = true;
    return pt_stat_take_value(&rest, count) &&
           (span_empty(rest) || pt_stat_exponential(field, &count->value, exact));
}

/* For a number of which a spreadsheet may have dropped digits without harm. */
static bool parse_roughly(struct span field, struct pt_stat_number *number)
{
    return pt_stat_number(field, number) || pt_stat_exponential(field, number, &(bool){0});
}

static bool is_value(struct span field)
{
    return parse_value(field, &(struct pt_stat_count){0}, &(bool){0});
}

/* A metric's unit, such as "GHz" or "/sec", or any other text. */
static bool is_text(struct span field)
{
    return !span_empty(field) && !is_digit(*field.at) && *field.at != '-';
}

/* Whether a decimal comma has split a value over this field and the next. */
static bool is_split(const struct fields *fields, size_t i)
{
    size_t places = span_size(fields->at[i + 1]);
    if (!fields->comma || (places != 2 && places != 6) || !span_is_digits(fields->at[i]) ||
        !span_is_digits(fields->at[i + 1]))
        return false;
    struct pt_stat_number number;
    for (i += 2; i < fields->count; i++)
        if (pt_stat_number(fields->at[i], &number) && number.mark)
            return false;
    return true;
}

/*
 * Whether the fields from the value's on have no count and no event, which leaves only a metric.
 * What precedes the metric differs between versions: empty fields, or a running time and a share.
 */
static bool is_metric(const struct fields *fields, size_t i)
{
    const struct span *at = fields->at;
    return fields->count > i + 2 && span_empty(at[i]) && !is_letter(span_first(at[i + 1])) &&
           ((span_empty(at[i + 2]) && !is_value(at[i + 1])) || is_value(at[i + 2]) ||
            span_last(at[i + 2]) == '%');
}

/* Each of these takes the index of a field, and returns that of the next one to read. */

static size_t take_time(const struct fields *fields, struct pt_stat_line *line)
{
    const struct span *at = fields->at;
    line->summary = span_is(at[0], "summary");
    if (line->summary)
        return 1;
    /* A whole number is a value, or a column that a script has added. */
    if (!is_digit(span_first(at[0])) || span_is_digits(at[0]))
        return 0;
    struct pt_place place;
    bool exact = span_size(at[0]) > 10 && at[0].end[-10] == '.';
    return (exact || is_value(at[1]) || pt_stat_hardware(at[1], &place) ||
            (pt_stat_thread(at[1], &(int32_t){0}) && is_value(at[2]))) &&
           pt_stat_set_time(line, at[0]);
}

static size_t take_scope(const struct fields *fields, size_t i, struct pt_stat_line *line)
{
    const struct span *at = fields->at;
    struct pt_place place;
    struct pt_stat_number cpus;
    if (span_empty(at[i]) || is_value(at[i]))
        return i;
    if (pt_stat_hardware(at[i], &place)) {
        line->scope = at[i++];
        /* An event that is counted by core has no number of CPUs. */
        if (place.cpu >= 0 || !pt_stat_number(at[i], &cpus) ||
            (place.core >= 0 &&
             (span_empty(at[i + 1]) ? !span_empty(at[i + 2]) && !is_metric(fields, i + 1)
                                    : pt_stat_is_unit(at[i + 1]))))
            return i;
        line->count.cpus = (uint32_t)PT_MIN(cpus.whole, PT_MOST_CPUS);
        return i + 1;
    }
    for (size_t last = i; last < fields->count && last < i + LOOKAHEAD; last++) {
        struct span scope = {at[i].at, at[last].end};
        if (pt_stat_thread(scope, &(int32_t){0}) && (last == i || is_value(at[last + 1]))) {
            line->scope = scope;
            return last + 1;
        }
    }
    return i;
}

static size_t take_spread(const struct fields *fields, size_t i, struct pt_stat_line *line)
{
    struct span first = fields->at[i], second = fields->at[i + 1];
    struct pt_stat_number percent;
    if (span_last(first) == '%' &&
        pt_stat_number((struct span){first.at, first.end - 1}, &percent)) {
        pt_stat_set_spread(line, &percent);
        return i + 1;
    }
    if (!fields->comma || span_last(second) != '%' ||
        !pt_stat_join_number(first, (struct span){second.at, second.end - 1}, &percent))
        return i;
    pt_stat_set_spread(line, &percent);
    return i + 2;
}

/*
 * A spreadsheet drops the share's ".00", which is accepted unless `strict`. The share and the
 * metric could then pass for the running time and the share, but that the metric's unit follows
 * them.
 */
static size_t take_running(const struct fields *fields, size_t i, bool strict,
                           struct pt_stat_line *line)
{
    const struct span *at = fields->at;
    struct pt_stat_number running, share;
    if (!parse_roughly(at[i], &running) || !parse_roughly(at[i + 1], &share) ||
        (strict && is_text(at[i + 2])))
        return i;
    if (running.ambiguous)
        pt_stat_regroup(&running);
    bool joined = fields->comma && span_size(at[i + 2]) == 2 &&
                  (!is_text(at[i + 3]) || span_is(at[i + 2], "00") || span_is(at[i + 3], "nan")) &&
                  pt_stat_join_number(at[i + 1], at[i + 2], &share);
    if (running.billionths || (!share.mark && (strict || share.whole > 100)))
        return i;
    line->count.running_ns = running.whole;
    line->has_running = true;
    line->complete = share.places >= 2 || i + 3 < fields->count;
    pt_stat_set_share(line, &share);
    return i + 2 + joined;
}

/* Reads the spread, running time and share, and returns the index of the first of them. */
static size_t find_tail(const struct fields *fields, size_t first, struct pt_stat_line *line)
{
    for (int strict = 1; strict >= 0; strict--) {
        for (size_t i = first; i < fields->count; i++) {
            size_t next = take_running(fields, take_spread(fields, i, line), strict, line);
            if (next == i)
                continue;
            if (!line->count.has_spread)
                take_spread(fields, next, line);
            else if (!line->has_running)
                take_running(fields, next, false, line);
            return i;
        }
    }
    return fields->count;
}

/* The last field of a name such as cpu/event=0x3c,umask=0/. */
static size_t end_of_name(const struct fields *fields, size_t first)
{
    bool inside = false;
    for (size_t i = first; i < fields->count && !span_starts(fields->at[first], "mem:"); i++) {
        for (const char *at = fields->at[i].at; at < fields->at[i].end; at++)
            inside ^= *at == '/';
        if (!inside)
            return i;
    }
    return first;
}

static bool is_name(struct span name)
{
    const char *blank = span_empty(name) ? NULL : memchr(name.at, ' ', span_size(name));
    if (blank && !span_starts(name, "raw 0x") && blank[1] != '[' && !span_ends(name, " (msec)"))
        return false;
    return (is_letter(span_first(name)) && !pt_stat_is_unit(name)) || span_first(name) == '_' ||
           (is_digit(span_first(name)) && !is_value(name));
}

/* From the field after the value on. Returns whether they are as perf writes them. */
static bool parse_event(const struct fields *fields, size_t i, struct pt_stat_line *line)
{
    const struct span *at = fields->at;
    /* There was no unit before perf 3.14. */
    if (span_empty(at[i]) || pt_stat_is_unit(at[i]) ||
        (is_letter(span_first(at[i + 1])) && !pt_stat_is_event(at[i]) && !is_value(at[i]) &&
         end_of_name(fields, i) == i))
        line->unit = at[i++];
    if (i >= fields->count)
        return false;
    size_t last = end_of_name(fields, i), end = find_tail(fields, last + 1, line);
    while (end > last + 1 && span_empty(at[end - 1]))
        end--;
    /* With a separator that names have too, a cgroup cannot be told from the rest of a name. */
    if (end > last + 1 && !fields->separator[1] && *fields->separator != ' ' &&
        (strchr(":-_./=", *fields->separator) || is_letter(*fields->separator)))
        last = end - 1;
    else if (end > last + 1 && span_first(at[last + 1]) == '[')
        last++;
    line->name = (struct span){at[i].at, at[last].end};
    if (end > last + 1)
        line->cgroup = (struct span){at[last + 1].at, at[end - 1].end};
    if (line->has_running)
        return is_name(line->name) && !(end > last + 2 && is_digit(span_first(line->cgroup)));
    /* What follows a spread is the running time and the share, so they are garbled. */
    if (line->count.has_spread && end + 2 < fields->count && !span_empty(at[end + 2]))
        return false;
    return is_name(line->name) && end <= last + 2 && !is_digit(span_first(line->cgroup));
}

/* Whether any field is an event; unless `alone`, one that follows a value and its unit. */
static bool has_event(const struct fields *fields, bool alone)
{
    const struct span *at = fields->at;
    for (size_t i = alone ? 0 : 2; i < fields->count; i++)
        if ((alone ||
             (is_value(at[i - 2]) && (span_empty(at[i - 1]) || pt_stat_is_unit(at[i - 1])))) &&
            pt_stat_is_event(at[i]))
            return true;
    return false;
}

void pt_stat_parse_csv(struct span text, const char *separator, struct pt_stat_line *line)
{
    *line = (struct pt_stat_line){.layout = PT_STAT_CSV};
    struct fields fields;
    split(text, separator, &fields);
    if (fields.count < 2)
        return;
    size_t i = take_scope(&fields, take_time(&fields, line), line);
    if (is_metric(&fields, i)) {
        line->kind = PT_STAT_METRIC;
        return;
    }
    bool joined = is_split(&fields, i), exact = true;
    bool valued = joined ? pt_stat_join_number(fields.at[i], fields.at[i + 1], &line->count.value)
                         : parse_value(fields.at[i], &line->count, &exact);
    if (!exact)
        line->cause = "has a count that a spreadsheet has rounded (give the file that perf wrote)";
    bool named = i + 1 + joined < fields.count && parse_event(&fields, i + 1 + joined, line);
    bool columns = line->has_running && line->complete;
    if (!separator[strspn(separator, " ")] && !(columns && named))
        return;
    bool unit_fits = line->unit.at && (span_empty(line->unit) || pt_stat_is_unit(line->unit));
    if (valued && exact && named) {
        line->sure &= line->unit.at || pt_stat_is_event(line->name);
        line->sure |= line->count.status != PT_MEASURED || (columns && line->mark && line->unit.at);
        bool known = line->sure || pt_stat_is_event(line->name);
        line->sure |= known && unit_fits;
        if (known || (unit_fits && (line->has_running || pt_stat_is_technical(line->name)))) {
            line->kind = PT_STAT_COUNTER;
            return;
        }
    }
    bool stamped = line->sure;
    line->sure = (unit_fits && (pt_stat_is_event(line->name) || (valued && named))) ||
                 has_event(&fields, columns) || (columns && unit_fits && (line->mark || named)) ||
                 (!exact && named);
    if (line->sure || stamped)
        line->kind = PT_STAT_UNREADABLE;
}

static int score(const struct pt_stat_line *line)
{
    if (line->kind == PT_STAT_COUNTER)
        return 3 + line->sure + line->has_running;
    return line->kind == PT_STAT_UNREADABLE ? 2 : line->kind == PT_STAT_METRIC;
}

static void try_separator(struct span text, struct span guess, struct pt_stat_context *context,
                          struct pt_stat_line *best)
{
    char separator[sizeof context->separator] = "";
    if (span_empty(guess) || span_size(guess) >= sizeof separator || span_is(guess, "."))
        return;
    memcpy(separator, guess.at, span_size(guess));
    struct pt_stat_line line;
    pt_stat_parse_csv(text, separator, &line);
    if (score(&line) <= score(best) ||
        (line.kind != PT_STAT_COUNTER &&
         (is_letter(*separator) || !(line.has_running || is_letter(span_first(line.name))))))
        return;
    *best = line;
    if (line.kind == PT_STAT_COUNTER)
        memcpy(context->separator, separator, sizeof separator);
}

/* A separator follows every number: alone, doubled around an empty field, or with a word. */
void pt_stat_guess_csv(struct span text, struct pt_stat_context *context, struct pt_stat_line *line)
{
    *line = (struct pt_stat_line){.layout = PT_STAT_CSV};
    const char *at = text.at;
    for (int guesses = 0; guesses < MOST_GUESSES && !(line->sure && score(line) == 5); guesses++) {
        while (at < text.end && !is_digit(*at) && *at != '>')
            at++;
        while (at < text.end && (is_digit(*at) || *at == '>' || *at == '"'))
            at++;
        struct span marks = {at, at};
        while (marks.end < text.end && !is_digit(*marks.end) && !is_letter(*marks.end) &&
               *marks.end != '<' && *marks.end != '"')
            marks.end++;
        struct span gap = marks, trimmed = span_trim(marks);
        while (gap.end < text.end && !is_digit(*gap.end))
            gap.end++;
        if (!span_empty(trimmed))
            try_separator(text, (struct span){trimmed.at, trimmed.at + 1}, context, line);
        try_separator(text, (struct span){at, at + span_size(marks) / 2}, context, line);
        try_separator(text, marks, context, line);
        try_separator(text, gap, context, line);
    }
}
