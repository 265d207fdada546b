/* A line of `perf stat -x` or `-j`: the same fields, between separators or under keys. */
#include "lib/base/number.h"
#include "report/render/view_perf_parts.h"

#include <stdio.h>

enum field_kind {
    NUMBER,
    QUOTED, /* a number, or words of ours, that perf makes a JSON string */
    STRING,
    LABEL /* a stranger's text, which must not add columns */
};

static void begin_field(struct perf_writer *self, const char *key)
{
    struct pt_buf *buf = &self->out->buf;
    if (self->style.separator) {
        pt_buf_puts(buf, self->fields++ ? self->style.separator : "");
        return;
    }
    pt_buf_puts(buf, self->fields++ ? ", \"" : "{\"");
    pt_escape(buf, key, PT_ESCAPE_JSON);
    pt_buf_puts(buf, "\" : ");
}

/* A spreadsheet would run it, or take it for a quoted cell and run what is inside. */
static bool starts_like_formula(const char *text)
{
    text += strspn(text, " ");
    return *text && strchr("=+-@\"", *text);
}

/* perf quotes nothing. A separator stays in an event's name, unless a formula would follow it. */
static void add_unquoted(struct pt_buf *buf, const char *separator, enum field_kind kind,
                         const char *text)
{
    if (starts_like_formula(text))
        pt_buf_byte(buf, '\'');
    size_t start = buf->len, size = strlen(separator);
    pt_escape(buf, text, PT_ESCAPE_TERMINAL);
    pt_buf_text(buf);
    for (size_t i = start; i < buf->len && !buf->failed; i++) {
        char *at = &buf->at[i];
        if (*at == *separator &&
            ((kind == LABEL && strchr(",;| ", *at)) ||
             (!strncmp(at, separator, size) && starts_like_formula(at + size))))
            *at = '_';
    }
}

/* A NULL `text` is an empty column, or no key. */
static void field(struct perf_writer *self, const char *key, enum field_kind kind, const char *text)
{
    struct pt_buf *buf = &self->out->buf;
    if (text || self->style.separator)
        begin_field(self, key);
    if (!text)
        return;
    if (kind == NUMBER || kind == QUOTED) {
        const char *quote = kind == QUOTED && !self->style.separator ? "\"" : "";
        pt_buf_puts(buf, quote);
        pt_buf_puts(buf, text);
        pt_buf_puts(buf, quote);
    } else if (!self->style.separator) {
        pt_buf_byte(buf, '"');
        pt_escape(buf, text, PT_ESCAPE_JSON);
        pt_buf_byte(buf, '"');
    } else {
        add_unquoted(buf, self->style.separator, kind, text);
    }
}

static void count_field(struct perf_writer *self, const char *key, pt_u128 count)
{
    char text[PT_NUMBER_BYTES];
    pt_print_fixed(text, count, 0);
    field(self, key, NUMBER, text);
}

/* Exact, with at least `least` decimal places. */
static const char *print_padded(char *text, pt_u128 digits, unsigned decimals, unsigned least)
{
    char *end = pt_print_fixed(text, digits, decimals), *point = strchr(text, '.');
    if (!point && least)
        *(point = end++) = '.';
    while (point && end - point <= least)
        *end++ = '0';
    *end = '\0';
    return text;
}

static void begin_line(struct perf_writer *self, const struct perf_place *place)
{
    self->fields = 0;
    if (place->time)
        field(self, "interval", NUMBER, place->time);
    if (!place->scope)
        return;
    size_t skip =
        self->style.json && !strncmp(place->scope, "CPU", 3) && !strcmp(place->scope_key, "cpu")
            ? strlen("CPU")
            : 0;
    field(self, place->scope_key, LABEL, place->scope + skip);
    if (place->has_cpu_count)
        count_field(self, "aggregate-number", place->cpu_count);
}

static void end_line(struct perf_writer *self)
{
    pt_buf_puts(&self->out->buf, !self->style.json ? "\n" : self->fields ? "}\n" : "{}\n");
}

static const char *print_value(char *text, const struct perf_line *line, bool json)
{
    const struct pt_cell *cell = &line->cell;
    bool whole = perf_is_whole(line->event) && !json;
    if (perf_absence(cell))
        return perf_absence(cell);
    if (cell->exact)
        return print_padded(text, cell->count, cell->decimals, json ? 6 : whole ? 0 : 2);
    snprintf(text, PERF_TEXT_BYTES, "%.*f", whole ? 0 : 6, cell->value);
    return text;
}

static void add_count(struct perf_writer *self, const struct perf_line *line)
{
    char text[PERF_TEXT_BYTES];
    field(self, "counter-value", QUOTED, print_value(text, line, self->style.json));
    field(self, "unit", LABEL, line->event->unit);
    field(self, "event", STRING, line->name);
    if (line->place->cgroup)
        field(self, "cgroup", LABEL, line->place->cgroup);
    if (line->mean) {
        double percent = perf_spread(&line->cell);
        snprintf(text, sizeof text, "%.2f%s", percent, self->style.json ? "" : "%");
        field(self, "variance", NUMBER, percent >= 0 ? text : NULL);
    }
    count_field(self, "event-runtime", line->running);
    field(self, "pcnt-running", NUMBER, print_padded(text, (pt_u128)perf_share(&line->cell), 2, 2));
}

static void metric_field(struct perf_writer *self, const char *key, const struct pt_cell *cell,
                         double value)
{
    char text[PERF_TEXT_BYTES];
    snprintf(text, sizeof text, "%.*f", self->style.json ? 6 : 3, value);
    field(self, key, QUOTED, pt_cell_has_value(cell) ? text : self->style.json ? "nan" : NULL);
}

/* perf has no column for a status, so it follows the metric's unit, where it moves nothing. */
static void add_metric(struct perf_writer *self, const struct perf_line *line)
{
    struct perf_metric metric = {0};
    if (line->metric) {
        metric = perf_metric_of(line->metric);
        metric_field(self, "metric-value", line->metric->cell, metric.value);
    } else {
        /* perf's own checker wants both keys. The empty unit says that there is no metric. */
        field(self, "metric-value", QUOTED, self->style.json ? "0.000000" : NULL);
    }
    const char *note = self->style.title ? perf_status_note(line) : "";
    char unit[2 * PERF_TEXT_BYTES];
    snprintf(unit, sizeof unit, "%s%s%s", metric.unit, *metric.unit && *note ? " " : "", note);
    field(self, "metric-unit", STRING, unit);
}

void perf_fields_line(struct perf_writer *self, const struct perf_line *line)
{
    enum {
        COUNT_COLUMNS = 5
    };
    begin_line(self, line->place);
    if (line->event)
        add_count(self, line);
    for (int i = 0; !line->event && i < COUNT_COLUMNS + !!line->place->cgroup + line->mean; i++)
        field(self, "", NUMBER, NULL);
    add_metric(self, line);
    end_line(self);
}

void perf_fields_headings(struct perf_writer *self, const struct perf_place *place,
                          const perf_columns *columns)
{
    if (self->style.json)
        return;
    const char *const first[] = {
        place->time ? "time" : NULL, place->scope ? perf_scope_heading(place) : NULL,
        place->has_cpu_count ? "cpus" : NULL, place->cgroup ? "cgroup" : NULL};
    self->fields = 0;
    for (size_t i = 0; i < PT_COUNT(first); i++)
        if (first[i])
            field(self, "", STRING, first[i]);
    PT_EACH (column, columns)
        field(self, "", LABEL, column->heading);
    field(self, "", STRING, NULL);
    end_line(self);
}

void perf_fields_metrics(struct perf_writer *self, const struct perf_place *place,
                         const perf_columns *columns)
{
    bool partial = false;
    begin_line(self, place);
    if (place->cgroup)
        field(self, "cgroup", LABEL, place->cgroup);
    PT_EACH (column, columns) {
        metric_field(self, column->heading, column->cell, column->cell->value);
        partial |= column->cell->present && column->cell->status == PT_PARTIAL;
    }
    /* perf ends these lines with a separator, so the status has a column already. */
    field(self, "status", STRING, partial ? PERF_PARTIAL : NULL);
    end_line(self);
}
