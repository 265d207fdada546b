/* The layouts of `perf stat -x` and `-j`, for scripts that already read them. */
#include "lib/base/number.h"
#include "lib/base/parse.h"
#include "report/render/view.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    REAL_BYTES = 400 /* for any double in "%f" */
};

/* perf has no scope of hosts: they get the column of cgroups, so that they still add up. */
static const char *const scope_keys[PT_SCOPE_COUNT] = {
    [PT_SCOPE_CPU] = "cpu",         [PT_SCOPE_CORE] = "core",  [PT_SCOPE_DIE] = "die",
    [PT_SCOPE_SOCKET] = "socket",   [PT_SCOPE_NODE] = "node",  [PT_SCOPE_THREAD] = "thread",
    [PT_SCOPE_CLUSTER] = "cluster", [PT_SCOPE_CACHE] = "cache"};

struct perf_view {
    struct view view;
    struct pt_buf *buf;
    const struct pt_query *query;
    const char *separator; /* NULL for JSON */
    size_t fields;         /* on this line so far */
    bool partial;
    const struct pt_log *log;
};

enum field_kind {
    NUMBER,
    QUOTED, /* a number, or words of ours, that perf makes a JSON string */
    STRING,
    LABEL /* a stranger's text, which must not add columns */
};

static void begin_field(struct perf_view *self, const char *key)
{
    struct pt_buf *buf = self->buf;
    if (self->separator) {
        pt_buf_puts(buf, self->fields++ ? self->separator : "");
        return;
    }
    pt_buf_puts(buf, self->fields++ ? ", \"" : "{\"");
    pt_buf_puts(buf, key);
    pt_buf_puts(buf, "\" : ");
}

/* A NULL `text` is an empty column, or no key. */
static void field(struct perf_view *self, const char *key, enum field_kind kind, const char *text)
{
    struct pt_buf *buf = self->buf;
    if (text || self->separator)
        begin_field(self, key);
    if (!text)
        return;
    if (kind == NUMBER || kind == QUOTED) {
        const char *quote = kind == QUOTED && !self->separator ? "\"" : "";
        pt_buf_puts(buf, quote);
        pt_buf_puts(buf, text);
        pt_buf_puts(buf, quote);
    } else if (!self->separator) {
        pt_buf_byte(buf, '"');
        pt_escape(buf, text, PT_ESCAPE_JSON);
        pt_buf_byte(buf, '"');
    } else {
        /* A spreadsheet would run it. */
        if (*text && strchr("=+-@", *text))
            pt_buf_byte(buf, '\'');
        size_t start = buf->len;
        pt_escape(buf, text, PT_ESCAPE_TERMINAL);
        for (size_t i = start; kind == LABEL && i < buf->len && !buf->failed; i++)
            if (buf->at[i] == *self->separator && strchr(",;| ", buf->at[i]))
                buf->at[i] = '_';
    }
}

static void count_field(struct perf_view *self, const char *key, pt_u128 count)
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

static void begin_line(struct perf_view *self, const struct pt_frame *frame)
{
    char text[PT_NUMBER_BYTES];
    enum pt_scope scope = self->query->scope;
    const struct pt_place *place = &frame->place;
    self->fields = 0;
    if (pt_query_over_time(self->query) && frame->has_time)
        field(self, "interval", NUMBER, print_padded(text, frame->end_ns, 9, 9));
    bool aggregate = place->socket >= 0 || place->node >= 0;
    if (!scope_keys[scope] || !(aggregate || place->cpu >= 0 || place->tid >= 0))
        return;
    size_t skip = scope == PT_SCOPE_CPU && !self->separator ? strlen("CPU") : 0;
    field(self, scope_keys[scope], LABEL, frame->scope + skip);
    if (aggregate)
        count_field(self, "aggregate-number", place->cpu_count);
}

static const char *print_value(const struct perf_view *self, char *text,
                               const struct pt_event *event, const struct pt_cell *cell)
{
    if (!pt_cell_has_value(cell))
        return cell->status == PT_NOT_SUPPORTED ? "<not supported>" : "<not counted>";
    bool whole = !event->decimals && (event->scale == 0 || event->scale == 1);
    if (cell->exact)
        return print_padded(text, cell->count, cell->decimals,
                            !self->separator ? 6
                            : whole          ? 0
                                             : 2);
    snprintf(text, REAL_BYTES, "%.*f", whole && self->separator ? 0 : 6, cell->value);
    return text;
}

static void add_spread(struct perf_view *self, const struct pt_cell *cell)
{
    char text[REAL_BYTES];
    bool counted = pt_cell_has_value(cell) && cell->value != 0;
    double percent = counted ? 100 * cell->stderr_of_mean / cell->value : 0;
    snprintf(text, sizeof text, "%.2f%s", percent, self->separator ? "%" : "");
    field(self, "variance", NUMBER, percent >= 0 && isfinite(percent) ? text : NULL);
}

static void add_times(struct perf_view *self, const struct pt_frame *frame,
                      const struct pt_cell *cell)
{
    char text[PT_NUMBER_BYTES];
    pt_u128 running = cell->has_running ? cell->running : 0;
    count_field(self, "event-runtime",
                frame->runs > 1 && cell->runs ? running / cell->runs : running);
    /* A scaled value never looks measured. */
    long share = lround(cell->coverage * PT_PRINTED_WHOLE);
    share = PT_MIN(share, PT_PRINTED_WHOLE - (cell->status == PT_SCALED));
    field(self, "pcnt-running", NUMBER, print_padded(text, (pt_u128)share, 2, 2));
}

/* Ends the line with a metric, unless that is NULL. */
static void end_line(struct perf_view *self, const struct pt_frame_row *row)
{
    char value[REAL_BYTES], unit[REAL_BYTES];
    if (row) {
        const struct pt_metric *metric = row->metric;
        double real = row->cell->value;
        if (metric->event == PT_NONE || !metric->label || !*metric->label) {
            snprintf(unit, sizeof unit, "%s%s%s", metric->unit, *metric->unit ? "  " : "",
                     metric->name);
        } else {
            const char *prefix = " KMG";
            for (; !strcmp(metric->label, "/sec") && real > 1000 && prefix[1]; prefix++)
                real /= 1000;
            /* perf leaves the sign of a percentage out. */
            const char *label = metric->label + (strncmp(metric->label, "% ", 2) ? 0 : 2);
            snprintf(unit, sizeof unit, "%.*s%s", *prefix != ' ', prefix, label);
        }
        snprintf(value, sizeof value, "%.*f", self->separator ? 3 : 6, real);
    }
    field(self, "metric-value", QUOTED, row ? value : NULL);
    field(self, "metric-unit", STRING, row ? unit : NULL);
    pt_buf_puts(self->buf, self->separator ? "\n" : "}\n");
}

static bool has_cgroup_column(const struct perf_view *self)
{
    return self->query->scope == PT_SCOPE_CGROUP || self->query->scope == PT_SCOPE_HOST;
}

static void add_event(struct perf_view *self, const struct pt_frame *frame,
                      const struct pt_frame_row *row, bool mean)
{
    const struct pt_event *event = row->event;
    const struct pt_cell *cell = row->cell;
    char text[REAL_BYTES];
    self->partial |= cell->status == PT_PARTIAL;
    begin_line(self, frame);
    field(self, "counter-value", QUOTED, print_value(self, text, event, cell));
    field(self, "unit", LABEL, event->unit);
    field(self, "event", STRING, event->name);
    if (has_cgroup_column(self))
        field(self, "cgroup", LABEL,
              self->query->scope == PT_SCOPE_HOST ? frame->scope : frame->place.cgroup);
    if (mean)
        add_spread(self, cell);
    add_times(self, frame, cell);
    end_line(self, view_next_metric(row));
}

/* A line of its own, with the columns of the counter empty. */
static void add_metric(struct perf_view *self, const struct pt_frame *frame,
                       const struct pt_frame_row *row, bool mean)
{
    begin_line(self, frame);
    for (int i = 0; i < 5 + has_cgroup_column(self) + mean; i++)
        field(self, "", NUMBER, NULL);
    end_line(self, row);
}

static struct pt_error *add_frame(struct view *view, const struct pt_frame *frame)
{
    struct perf_view *self = (struct perf_view *)view;
    bool mean = frame->schema->flags & PT_SCHEMA_MEAN;
    PT_EACH (row, &frame->rows)
        mean |= row->event && row->cell->present && row->cell->runs > 1;
    PT_EACH (row, &frame->rows) {
        if (row->event && row->cell->present) {
            add_event(self, frame, row, mean);
            for (const struct pt_frame_row *metric = view_next_metric(row);
                 metric && (metric = view_next_metric(metric));)
                add_metric(self, frame, metric, mean);
        } else if (view_stands_alone(row) && pt_cell_has_value(row->cell)) {
            add_metric(self, frame, row, mean);
        }
    }
    return NULL;
}

static struct pt_error *finish(struct view *view, const struct pt_health *health)
{
    (void)health;
    const struct perf_view *self = (struct perf_view *)view;
    if (self->partial)
        pt_warn(self->log,
                "some values are partial, which perf's layout cannot show; --format csv does");
    return NULL;
}

struct pt_error *view_perf_create(const struct view_setup *setup, struct view **view)
{
    const char *separator = setup->separator;
    if (separator && !*separator)
        return pt_fail(PT_ERROR_USAGE, "-x needs a separator, such as a comma");
    if (setup->query->per_phase && !pt_query_over_time(setup->query))
        return pt_fail(PT_ERROR_USAGE,
                       "perf's layouts have no column for phases: use --format csv");
    const struct perf_view self = {
        .view = {.frame = add_frame, .finish = finish},
        .buf = &setup->out->buf,
        .query = setup->query,
        .log = setup->log,
        .separator = separator && !strcmp(separator, "\\t") ? "\t" : separator,
    };
    return view_create(&self, sizeof self, view);
}
