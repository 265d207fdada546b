/* perf stat's text. Numbers are written in the calling thread's locale, as perf writes them. */
#include "lib/base/parse.h"
#include "lib/stats/running.h"
#include "report/render/view_perf_parts.h"

#include <math.h>

enum {
    TIME_WIDTH = 16,
    CPU_COUNT_WIDTH = 4,
    VALUE_WIDTH = 18,
    NAME_WIDTH = 32,
    CGROUP_WIDTH = 16,
    METRIC_UNIT_WIDTH = 26,
    METRIC_WIDTH = 38,
    COLUMN_WIDTH = 20,
    LONGEST_BAR = 40
};

/* Negative for a column that is padded on the right. */
static int scope_width(const struct perf_place *place)
{
    static const struct {
        const char *key;
        int width;
    } widths[] = {{"thread", 24}, {"core", -18}, {"cluster", -20}, {"cache", -22}, {"die", -12}};
    for (size_t i = 0; i < PT_COUNT(widths); i++)
        if (!strcmp(place->scope_key, widths[i].key))
            return widths[i].width;
    return -6;
}

static void add_column(struct out *out, const char *text, int width)
{
    out_text(out, text, width, OUT_PLAIN);
    pt_buf_byte(&out->buf, ' ');
}

static void begin_line(struct out *out, const struct perf_place *place)
{
    if (place->time)
        add_column(out, place->time, TIME_WIDTH);
    if (place->scope)
        add_column(out, place->scope, scope_width(place));
    if (place->has_cpu_count)
        pt_buf_printf(&out->buf, "%*u ", CPU_COUNT_WIDTH, place->cpu_count);
}

static void add_value(struct perf_writer *self, const struct perf_line *line)
{
    const struct pt_cell *cell = &line->cell;
    if (!line->event || perf_absence(cell)) {
        add_column(self->out, line->event ? perf_absence(cell) : "", VALUE_WIDTH);
        return;
    }
    long double value = cell->exact && !cell->decimals ? (long double)cell->count : cell->value;
    pt_buf_printf(&self->out->buf, self->style.ungrouped_digits ? "%*.*Lf " : "%'*.*Lf ",
                  VALUE_WIDTH, perf_is_whole(line->event) ? 0 : 2, value);
}

static void add_metric(struct out *out, const struct pt_frame_row *row)
{
    const struct perf_metric metric = perf_metric_of(row);
    bool ratio = row->beside && !*row->unit;
    pt_buf_puts(&out->buf, " # ");
    if (perf_absence(row->cell))
        pt_buf_puts(&out->buf, perf_absence(row->cell));
    else if (metric.percent || ratio)
        pt_buf_printf(&out->buf, "%7.2f%c", metric.value, metric.percent ? '%' : ' ');
    else
        pt_buf_printf(&out->buf, "%8.3f", metric.value);
    pt_buf_byte(&out->buf, ' ');
    out_text(out, metric.unit, -METRIC_UNIT_WIDTH, OUT_PLAIN);
}

static void add_spread(struct pt_buf *buf, double percent)
{
    if (percent > 0)
        pt_buf_printf(buf, "  ( +-%6.2f%% )", percent);
}

static void add_notes(struct pt_buf *buf, const struct perf_line *line)
{
    if (line->event && line->mean)
        add_spread(buf, perf_spread(&line->cell));
    if (line->event && perf_share(&line->cell) < PT_PRINTED_WHOLE)
        pt_buf_printf(buf, "  (%.2f%%)",
                      100.0 * (double)perf_share(&line->cell) / PT_PRINTED_WHOLE);
    if (*perf_status_note(line))
        pt_buf_printf(buf, "  %s", perf_status_note(line));
}

void perf_text_line(struct perf_writer *self, const struct perf_line *line)
{
    struct out *out = self->out;
    begin_line(out, line->place);
    add_value(self, line);
    add_column(out, line->event ? line->event->unit : "", -self->unit_width);
    out_text(out, line->event ? line->name : "", -NAME_WIDTH, OUT_PLAIN);
    if (line->place->cgroup) {
        pt_buf_byte(&out->buf, ' ');
        out_text(out, line->event ? line->place->cgroup : "", -CGROUP_WIDTH, OUT_PLAIN);
    }
    if (line->metric)
        add_metric(out, line->metric);
    else
        pt_buf_repeat(&out->buf, ' ', METRIC_WIDTH);
    add_notes(&out->buf, line);
    pt_buf_byte(&out->buf, '\n');
}

static int column_width(const struct perf_column *column)
{
    return PT_MAX(COLUMN_WIDTH, (int)strlen(column->heading) + 1);
}

void perf_text_headings(struct perf_writer *self, const struct perf_place *place,
                        const perf_columns *columns)
{
    struct out *out = self->out;
    if (place->time)
        pt_buf_printf(&out->buf, "#%*s ", TIME_WIDTH - 1, "time");
    if (place->scope)
        add_column(out, place->time ? perf_scope_heading(place) : "", scope_width(place));
    if (place->has_cpu_count)
        add_column(out, place->time ? "cpus" : "", CPU_COUNT_WIDTH);
    if (!columns) {
        pt_buf_printf(&out->buf, "%*s %*s events\n", VALUE_WIDTH, "counts", self->unit_width,
                      "unit");
        return;
    }
    if (place->cgroup)
        add_column(out, "", CGROUP_WIDTH);
    PT_EACH (column, columns)
        add_column(out, column->heading, column_width(column));
    pt_buf_byte(&out->buf, '\n');
}

void perf_text_metrics(struct perf_writer *self, const struct perf_place *place,
                       const perf_columns *columns)
{
    struct out *out = self->out;
    bool partial = false;
    begin_line(out, place);
    if (place->cgroup)
        add_column(out, place->cgroup, -CGROUP_WIDTH);
    PT_EACH (column, columns) {
        const struct pt_cell *cell = column->cell;
        if (perf_absence(cell))
            add_column(out, cell->present ? perf_absence(cell) : "", column_width(column));
        else
            pt_buf_printf(&out->buf, "%*.3f ", column_width(column), cell->value);
        partial |= cell->present && cell->status == PT_PARTIAL;
    }
    pt_buf_puts(&out->buf, partial ? " " PERF_PARTIAL "\n" : "\n");
}

void perf_text_title(struct perf_writer *self, size_t runs)
{
    struct out *out = self->out;
    pt_buf_puts(&out->buf, "\n Performance counter stats for ");
    out_text(out, self->style.title, 0, OUT_PLAIN);
    if (runs > 1)
        pt_buf_printf(&out->buf, " (%zu runs)", runs);
    pt_buf_puts(&out->buf, ":\n\n");
}

static double seconds(uint64_t ns)
{
    return (double)ns / PT_SECOND;
}

/* A run's bar has one more sign for each 5% by which it differs from the mean. */
static void add_table(struct pt_buf *buf, const struct perf_run *runs, size_t count, double mean,
                      int places)
{
    int indent = PT_MAX(VALUE_WIDTH - places - 2, 0);
    pt_buf_printf(buf, "%*s# Table of individual measurements:\n", indent, "");
    for (size_t i = 0; i < count; i++) {
        double elapsed = seconds(runs[i].elapsed_ns);
        pt_buf_printf(buf, "%*.*f (%+.*f) ", VALUE_WIDTH, places, elapsed, places, elapsed - mean);
        pt_buf_repeat(buf, '#',
                      (size_t)fmin(1 + round(20 * fabs(elapsed / mean - 1)), LONGEST_BAR));
        pt_buf_byte(buf, '\n');
    }
    pt_buf_printf(buf, "\n%*s# Final result:\n", indent, "");
}

static void add_mean_time(struct perf_writer *self, const struct perf_run *runs, size_t count)
{
    struct pt_buf *buf = &self->out->buf;
    struct pt_stats elapsed = {0};
    for (size_t i = 0; i < count; i++)
        pt_stats_add(&elapsed, seconds(runs[i].elapsed_ns));
    double error = pt_stats_stddev(&elapsed) / sqrt((double)count);
    /* Three digits of the error, and none below a nanosecond. */
    int places = (int)fmin(fmax(2 - floor(log10(error)), 2), 9);
    if (self->style.table)
        add_table(buf, runs, count, elapsed.mean, places);
    pt_buf_printf(buf, "%*.*f +- %.*f seconds time elapsed", VALUE_WIDTH, places, elapsed.mean,
                  places, error);
    add_spread(buf, 100 * error / elapsed.mean);
    pt_buf_byte(buf, '\n');
}

static void add_time(struct pt_buf *buf, uint64_t ns, const char *label)
{
    pt_buf_printf(buf, "%*.9f seconds %s\n", VALUE_WIDTH, seconds(ns), label);
}

void perf_text_footer(struct perf_writer *self, const struct perf_run *runs, size_t count)
{
    struct pt_buf *buf = &self->out->buf;
    if (!self->style.no_counts)
        pt_buf_byte(buf, '\n');
    if (count > 1)
        add_mean_time(self, runs, count);
    else
        add_time(buf, runs->elapsed_ns, "time elapsed");
    pt_buf_byte(buf, '\n');
    if (count > 1 || !runs->has_cpu_times || !self->style.cpu_times)
        return;
    add_time(buf, runs->user_ns, "user");
    add_time(buf, runs->system_ns, "sys");
    pt_buf_puts(buf, "\n\n");
}
