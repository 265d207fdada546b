/* A report for people, laid out as perf stat's. */
#include "lib/base/number.h"
#include "lib/base/parse.h"
#include "lib/model/namesakes.h"
#include "report/base/clock_time.h"
#include "report/base/unit.h"
#include "report/base/value.h"
#include "report/render/context_text.h"
#include "report/render/reasons.h"
#include "report/render/sparkline.h"
#include "report/render/text_title.h"
#include "report/render/view.h"
#include "report/render/wide.h"
#include "report/summary/run_summary.h"
#include "report/summary/sparklines.h"

#include <stdio.h>
#include <string.h>

/* From here on, a value may need more than its usual width. */
#define WIDE_VALUE 1e11

enum {
    TIME_WIDTH = 10,
    CLOCK_WIDTH = 13,
    VALUE_WIDTH = 18,
    METRIC_WIDTH = 9,
    WIDEST_NAME = 44,
    FEWEST_BARS = 3,
    MOST_THREADS_KNOWN = 1 << 16 /* in rows over time, which must not grow with the input */
};

struct text_view {
    struct view view;
    struct out *out;
    const struct pt_query *query;
    const struct inputs *files;
    struct run_summary summary;
    struct sparklines sparklines;
    struct context_summary context;
    struct reasons reasons;
    struct pt_namesakes namesakes;
    /* They only grow, so that streamed rows stay aligned. */
    int scope_width, value_width, unit_width, name_width, label_width;
    struct pt_frame section; /* the first frame under the current heading, without its pointers */
    struct pt_buf scratch;
    bool open, is_wide, names_unsupported;
    struct wide wide;
    struct pt_keys
        unsupported; /* the ids of the rows that have been named so, under this heading */

    /* Of the latest frame: */
    struct pt_buf phase, host;
    struct clock_text day;
    uint64_t start_ns, end_ns, clock_end_ns;
    size_t lines; /* that its window has had */
    size_t measured_events;

    /* Of the frame that is being written: */
    char times[PT_NUMBER_BYTES]; /* what its lines start with */
    const char *label;           /* of its scope */
    uint32_t scope;              /* its id, or PT_NONE if it gets no sparklines */
};

static void widen(int *width, const char *text, int most)
{
    *width = PT_MAX(*width, (int)PT_MIN(pt_text_width(text, strlen(text)), (size_t)most));
}

static bool is_unsupported(const struct pt_frame_row *row)
{
    return row->cell->present && row->cell->status == PT_NOT_SUPPORTED &&
           (row->metric ? view_stands_alone(row) : row->event->flags & PT_EVENT_NOT_SUPPORTED);
}

static bool has_fraction(const struct pt_event *event)
{
    return event->decimals || event->scale != 0;
}

static const char *print_value(char text[PT_NUMBER_BYTES], const struct pt_cell *cell,
                               bool fraction)
{
    long double value = cell->exact && !cell->decimals ? (long double)cell->count : cell->value;
    /* Rounding must not make something look like nothing. */
    const struct value small = value_real(cell->value);
    if (value != 0 && fabsl(value) < (fraction ? 1 : 100) && value != floorl(value))
        return value_for_people(&small, text);
    pt_print_grouped(text, value, fraction ? 2 : 0);
    return text;
}

static void measure(struct text_view *self, const struct pt_frame *frame)
{
    widen(&self->scope_width, self->label, WIDEST_NAME);
    PT_EACH (event, &frame->used_events) {
        const struct pt_cell *cell = &frame->event_cells[*event];
        char text[PT_NUMBER_BYTES];
        if (pt_cell_has_value(cell) && cell->value >= WIDE_VALUE)
            widen(&self->value_width, print_value(text, cell, has_fraction(&frame->events[*event])),
                  WIDEST_NAME);
    }
    for (; self->measured_events < frame->event_count; self->measured_events++) {
        const struct pt_event *event = &frame->events[self->measured_events];
        if (self->names_unsupported && event->flags & PT_EVENT_NOT_SUPPORTED)
            continue;
        widen(&self->name_width, event->name, WIDEST_NAME);
        widen(&self->unit_width, event->unit, WIDEST_NAME);
    }
    for (size_t i = 0; i < frame->metric_count; i++) {
        const struct pt_metric *metric = &frame->metrics[i];
        if (metric->event == PT_NONE) {
            int width = 0;
            widen(&width, metric->name, WIDEST_NAME);
            self->name_width = PT_MAX(self->name_width, width + 2 * (int)PT_MIN(metric->depth, 8));
            widen(&self->unit_width, unit_of_metric(metric->name, metric->unit), 18);
        } else if (frame->metric_cells[i].present) {
            widen(&self->label_width, metric->label, WIDEST_NAME);
            if (unit_is_per_cpu_second(metric->name, metric->label))
                self->label_width = PT_MAX(self->label_width, (int)strlen("K/CPU-sec"));
        }
    }
}

static void add_number(struct out *out, long double value, unsigned decimals, int width,
                       enum out_style style)
{
    char text[PT_NUMBER_BYTES];
    pt_print_grouped(text, value, decimals);
    out_text(out, text, width, style);
}

static void begin_line(struct text_view *self)
{
    struct out *out = self->out;
    self->lines++;
    pt_buf_puts(&out->buf, self->times);
    if (self->query->scope != PT_SCOPE_ALL) {
        pt_buf_byte(&out->buf, ' ');
        out_text(out, self->label, -self->scope_width, OUT_CYAN);
    }
}

static void add_value(struct text_view *self, const struct pt_cell *cell, bool fraction)
{
    char text[PT_NUMBER_BYTES];
    if (pt_cell_has_value(cell))
        out_text(self->out, print_value(text, cell, fraction), self->value_width, OUT_BOLD);
    else
        out_text(self->out, cell->status == PT_NOT_SUPPORTED ? "<not supported>" : "<not counted>",
                 self->value_width, OUT_DIM);
}

/* Every row of multiplexed counts has this, so it is spared printf. */
static void add_coverage(struct pt_buf *text, double coverage)
{
    char number[PT_NUMBER_BYTES];
    pt_print_grouped(number, fmin(100 * coverage, 99.99), 2);
    pt_buf_puts(text, "  (");
    pt_buf_puts(text, number);
    pt_buf_puts(text, "%)");
}

static void add_notes(struct text_view *self, const struct pt_cell *cell, bool coverage)
{
    struct pt_buf *text = &self->scratch;
    text->len = 0;
    if (pt_cell_has_value(cell) && cell->stderr_of_mean >= 0 && cell->value != 0)
        pt_buf_printf(text, "  (+- %5.2f%%)", 100 * cell->stderr_of_mean / fabs(cell->value));
    out_text(self->out, pt_buf_text(text), 0, OUT_PLAIN);
    text->len = 0;
    if (coverage && pt_cell_has_value(cell) && cell->coverage < 1)
        add_coverage(text, cell->coverage);
    if (cell->status == PT_PARTIAL || cell->status == PT_IDLE ||
        (cell->status == PT_SCALED && !(coverage && cell->coverage < 1)))
        pt_buf_printf(text, "  (%s)", pt_status_name(cell->status));
    if (cell->flagged)
        pt_buf_puts(text, "  <== over its threshold");
    if (reasons_beside(cell))
        pt_buf_printf(text, "  (%s)", cell->reason);
    out_text(self->out, pt_buf_text(text), 0,
             cell->flagged             ? OUT_RED
             : cell->status == PT_IDLE ? OUT_DIM
                                       : OUT_YELLOW);
}

static void add_side_metric(struct text_view *self, const struct pt_metric *metric,
                            const struct pt_cell *cell)
{
    struct out *out = self->out;
    const char *label = unit_of_metric(metric->name, metric->label), *prefix = "";
    double value = cell->value;
    static const char *const prefixes[] = {"K", "M", "G", "T"};
    for (size_t i = 0; i < PT_COUNT(prefixes) && !strcmp(metric->label, "/sec") && value >= 1000;
         i++) {
        prefix = prefixes[i];
        value /= 1000;
    }
    out_text(out, "  # ", 0, OUT_DIM);
    add_number(out, value, fabs(value) < 1e5 ? 3 : 0, METRIC_WIDTH,
               cell->flagged ? OUT_RED : OUT_PLAIN);
    pt_buf_byte(&out->buf, ' ');
    pt_buf_puts(&out->buf, prefix);
    out_text(out, label, -(self->label_width - (int)strlen(prefix)), OUT_PLAIN);
}

/* The notes on an event's line are about the event, and the metric may rest on a weaker one. */
static void end_event_line(struct out *out, const struct pt_frame_row *metric)
{
    if (metric && metric->cell->status == PT_PARTIAL && metric->beside->cell->status != PT_PARTIAL)
        out_text(out, "  (metric partial)", 0, OUT_YELLOW);
    out_end_line(out);
}

static void add_name(struct text_view *self, const char *unit, unsigned depth, const char *name)
{
    struct out *out = self->out;
    int indent = 2 * (int)PT_MIN(depth, 8);
    pt_buf_byte(&out->buf, ' ');
    out_text(out, unit, -self->unit_width, OUT_PLAIN);
    pt_buf_repeat(&out->buf, ' ', 1 + (size_t)indent);
    out_text(out, name, -PT_MAX(self->name_width - indent, 0), OUT_PLAIN);
}

static void add_sparkline(struct text_view *self, const struct pt_frame_row *row)
{
    const struct pt_store *store = &self->sparklines.store;
    const struct pt_store_row *shape =
        pt_store_find(store, (struct pt_row_id){self->scope, row->id});
    if (!shape)
        return;
    double highest = 0;
    PT_EACH (point, &shape->points)
        highest = fmax(highest, pt_point_mean(*point));
    self->scratch.len = 0;
    for (size_t i = 0; i < store->slots.len; i++) {
        double mean = pt_point_mean(pt_store_point(shape, i));
        sparkline_add_bar(&self->scratch, mean / (highest > 0 ? highest : INFINITY));
    }
    pt_buf_puts(&self->out->buf, "  ");
    out_text(self->out, pt_buf_text(&self->scratch), 0, OUT_GREEN);
}

static void add_event(struct text_view *self, const struct pt_frame_row *row)
{
    struct out *out = self->out;
    begin_line(self);
    add_value(self, row->cell, has_fraction(row->event));
    add_name(self, row->unit, 0, row->name);
    const struct pt_frame_row *metric = view_next_metric(row);
    if (metric)
        add_side_metric(self, metric->metric, metric->cell);
    else if (self->label_width)
        pt_buf_repeat(&out->buf, ' ', 5 + METRIC_WIDTH + (size_t)self->label_width);
    if (self->scope != PT_NONE && pt_cell_has_value(row->cell))
        add_sparkline(self, row);
    context_text_add_range(row, out);
    add_notes(self, row->cell, true);
    end_event_line(out, metric);
    while (metric && (metric = view_next_metric(metric))) {
        begin_line(self);
        pt_buf_repeat(&out->buf, ' ', (size_t)self->value_width);
        add_name(self, "", 0, "");
        add_side_metric(self, metric->metric, metric->cell);
        end_event_line(out, metric);
    }
}

static struct pt_error *add_rows(struct text_view *self, const struct pt_frame *frame)
{
    self->scope = PT_NONE;
    if (frame->runs == 1 && self->sparklines.store.intervals >= FEWEST_BARS)
        PT_TRY(pt_frame_scope_id(frame, &self->scope));
    bool gap = !pt_query_over_time(self->query) && self->query->scope == PT_SCOPE_ALL;
    PT_EACH (row, &frame->rows) {
        if (self->names_unsupported && is_unsupported(row))
            continue;
        if (row->cell->present && row->event)
            add_event(self, row);
        if (!row->cell->present || !view_stands_alone(row))
            continue;
        if (gap)
            out_end_line(self->out);
        gap = false;
        begin_line(self);
        add_value(self, row->cell, true);
        add_name(self, unit_of_metric(row->name, row->unit), row->metric->depth, row->name);
        add_notes(self, row->cell, false);
        out_end_line(self->out);
    }
    return NULL;
}

static void add_total(struct text_view *self, double value, unsigned decimals, const char *label,
                      double stddev, uint32_t runs)
{
    struct out *out = self->out;
    if (self->query->scope != PT_SCOPE_ALL)
        pt_buf_repeat(&out->buf, ' ', 1 + (size_t)self->scope_width);
    add_number(out, value, decimals, self->value_width, OUT_PLAIN);
    pt_buf_printf(&out->buf, " %s", label);
    if (stddev >= 0 && value > 0 && runs > 1)
        pt_buf_printf(&out->buf, "  (+- %5.2f%%)", 100 * stddev / sqrt(runs) / value);
    out_end_line(out);
}

static void add_mean(struct text_view *self, const struct pt_stats *stats, double unit,
                     unsigned decimals, const char *label)
{
    if (stats->count)
        add_total(self, stats->mean / unit, decimals, label, pt_stats_stddev(stats) / unit,
                  stats->count);
}

static void end_section(struct text_view *self)
{
    const struct pt_frame *frame = &self->section;
    if (!self->open || pt_query_over_time(self->query) || !frame->has_time)
        return;
    out_end_line(self->out);
    /* Gaps and pauses are not part of the duration. Means of the two differ by their rounding. */
    const char *label = "seconds time elapsed";
    if (frame->duration_ns + 2 < frame->end_ns - frame->start_ns)
        label = self->query->per_phase ? "seconds counted, without other phases, gaps and pauses"
                                       : "seconds counted, without gaps and pauses";
    add_total(self, (double)frame->duration_ns / PT_SECOND, 6, label,
              frame->duration_stddev_ns / PT_SECOND, frame->runs);
}

/* The titles of the columns. Those of the times stand where `times` will. */
static void add_titles(struct text_view *self, const struct pt_frame *frame)
{
    struct out *out = self->out;
    bool timed = pt_query_over_time(self->query) && frame->has_time;
    int width = frame->on_clock ? CLOCK_WIDTH : TIME_WIDTH;
    for (int line = 0; line < (self->is_wide ? wide_title_lines(&self->wide) : timed); line++) {
        if (timed) {
            out_text(out, line ? "" : "start", width, OUT_DIM);
            out_text(out, line ? "" : "end", 1 + width, OUT_DIM);
            pt_buf_byte(&out->buf, ' ');
        }
        if (self->query->scope != PT_SCOPE_ALL)
            pt_buf_repeat(&out->buf, ' ', 1 + (size_t)self->scope_width);
        wide_add_titles(&self->wide, out, line);
        out_end_line(out);
    }
}

static void begin_section(struct text_view *self, const struct pt_frame *frame)
{
    end_section(self);
    self->scratch.len = 0;
    text_title(&self->scratch, self->query, frame, self->summary.hosts.list.len > 1);
    out_end_line(self->out);
    out_text(self->out, pt_buf_text(&self->scratch), 0, OUT_BOLD);
    pt_buf_puts(&self->out->buf, "\n\n");
    self->section = *frame;
    self->section.runs = frame->runs > 1 ? frame->runs : frame->schema->mean_runs;
    self->day = clock_text_day(frame->epoch_ns + frame->start_ns);
    pt_keys_deinit(&self->unsupported);
}

/* Where rows repeat, for each window or scope, these are named once instead. */
static struct pt_error *name_unsupported(struct text_view *self, const struct pt_frame *frame)
{
    struct pt_buf *text = &self->scratch;
    text->len = 0;
    PT_EACH (row, &frame->rows) {
        size_t known = self->unsupported.list.len;
        if (!self->names_unsupported || !is_unsupported(row))
            continue;
        PT_TRY(pt_keys_add(&self->unsupported, &row->id, sizeof row->id, &(uint32_t){0}));
        if (self->unsupported.list.len > known)
            pt_buf_printf(text, "%s%s", text->len ? ", " : " <not supported>: ", row->name);
    }
    if (text->len) {
        out_text(self->out, pt_buf_text(text), 0, OUT_DIM);
        pt_buf_puts(&self->out->buf, "\n\n");
    }
    return NULL;
}

/* Whether the frame is the first of a run that carries on the timeline above it. */
static bool carries_on(struct text_view *self, const struct pt_frame *frame)
{
    return pt_query_over_time(self->query) && !self->query->per_run && frame->on_clock &&
           self->section.on_clock && frame->epoch_ns + frame->start_ns >= self->clock_end_ns &&
           !strcmp(frame->host ? frame->host : "", pt_buf_text(&self->host));
}

static void add_gap(struct text_view *self, const struct pt_frame *frame)
{
    self->scratch.len = 0;
    pt_buf_printf(&self->scratch, " gap: nothing was recorded from %s",
                  clock_text_range(self->clock_end_ns, frame->epoch_ns + frame->start_ns).text);
    out_end_line(self->out);
    out_text(self->out, pt_buf_text(&self->scratch), 0, OUT_YELLOW);
    pt_buf_puts(&self->out->buf, "\n\n");
    self->section.run = frame->run;
}

/* On the wall clock, a line says when the date or the zone has changed. */
static void set_times(struct text_view *self, const struct pt_frame *frame)
{
    *self->times = '\0';
    if (!pt_query_over_time(self->query) || !frame->has_time)
        return;
    if (!frame->on_clock) {
        snprintf(self->times, sizeof self->times, "%*.4f %*.4f ", TIME_WIDTH,
                 (double)frame->start_ns / PT_SECOND, TIME_WIDTH,
                 (double)frame->end_ns / PT_SECOND);
        return;
    }
    uint64_t start_ns = frame->epoch_ns + frame->start_ns;
    self->clock_end_ns = frame->epoch_ns + frame->end_ns;
    snprintf(self->times, sizeof self->times, "%*.12s %*.12s ", CLOCK_WIDTH,
             clock_text_time(start_ns).text, CLOCK_WIDTH, clock_text_time(self->clock_end_ns).text);
    const struct clock_text day = clock_text_day(start_ns);
    if (strcmp(day.text, self->day.text) != 0)
        pt_buf_printf(&self->out->buf, " %s:\n", day.text);
    self->day = day;
}

static bool is_wide_column(const struct pt_frame_row *row)
{
    if (!row->cell->present || is_unsupported(row))
        return false;
    /* A rate beside its count would only double the width. */
    return !row->metric || view_stands_alone(row) || !unit_is_per_cpu_second(row->name, row->unit);
}

static void add_wide_line(struct text_view *self)
{
    begin_line(self);
    wide_add_cells(&self->wide, self->out);
    out_end_line(self->out);
}

/* All that comes above the frame's rows. */
static struct pt_error *add_headings(struct text_view *self, const struct pt_frame *frame)
{
    const char *phase = frame->phase ? frame->phase : "";
    bool over_time = pt_query_over_time(self->query), new_run = frame->run != self->section.run;
    bool new_phase = strcmp(phase, pt_buf_text(&self->phase)),
         joins = new_run && carries_on(self, frame);
    bool new_section = !self->open || (new_run && !joins) || (new_phase && !over_time) ||
                       (!frame->run && frame->case_name != self->section.case_name);
    if (new_section)
        begin_section(self, frame);
    else if (joins)
        add_gap(self, frame);
    else if (over_time && frame->start_ns != self->start_ns && self->lines > 1)
        out_end_line(self->out);
    if (frame->start_ns != self->start_ns || new_run)
        self->lines = 0;
    PT_TRY(name_unsupported(self, frame));
    if (self->is_wide)
        PT_TRY(wide_take(&self->wide, frame, is_wide_column));
    if (wide_measure(&self->wide) || new_section)
        add_titles(self, frame);
    if (new_phase && over_time && *phase) {
        pt_buf_puts(&self->out->buf, " phase ");
        out_text(self->out, phase, 0, OUT_BOLD);
        pt_buf_puts(&self->out->buf, ":\n");
    }
    if (new_section || joins || frame->start_ns != self->start_ns || frame->end_ns != self->end_ns)
        set_times(self, frame);
    self->open = true;
    self->start_ns = frame->start_ns;
    self->end_ns = frame->end_ns;
    self->phase.len = self->host.len = 0;
    pt_buf_puts(&self->phase, phase);
    pt_buf_puts(&self->host, frame->host ? frame->host : "");
    return pt_error_first(pt_buf_check(&self->phase), pt_buf_check(&self->host));
}

static void add_reasons(struct text_view *self)
{
    for (const char *reason; (reason = reasons_next(&self->reasons));) {
        out_end_line(self->out);
        out_text(self->out, " Counts are missing: ", 0, OUT_YELLOW);
        out_text(self->out, reason, 0, OUT_YELLOW);
        pt_buf_puts(&self->out->buf, ".\n");
    }
}

static struct pt_error *add_frame(struct view *view, const struct pt_frame *frame)
{
    struct text_view *self = (struct text_view *)view;
    bool over_time = pt_query_over_time(self->query);
    if (over_time && self->namesakes.labels.list.len > MOST_THREADS_KNOWN)
        pt_namesakes_deinit(&self->namesakes);
    PT_TRY(pt_namesakes_label(&self->namesakes, frame, &self->label));
    measure(self, frame);
    /* A table is not broken in the middle of a window. */
    bool is_table = self->is_wide && self->query->scope != PT_SCOPE_ALL;
    if (over_time && is_table && frame->start_ns != self->start_ns)
        add_reasons(self);
    PT_TRY(add_headings(self, frame));
    /* Hosts, and the threads of different runs, have no elapsed time in common. */
    self->section.has_time &= frame->duration_ns == self->section.duration_ns;
    if (self->is_wide)
        add_wide_line(self);
    else
        PT_TRY(add_rows(self, frame));
    reasons_collect(&self->reasons, frame);
    /* Rows over time may be watched as they come. */
    if (over_time && !is_table)
        add_reasons(self);
    return pt_buf_check(&self->scratch);
}

static struct pt_error *finish(struct view *view, const struct pt_health *health)
{
    (void)health;
    struct text_view *self = (struct text_view *)view;
    const struct run_summary *summary = &self->summary;
    if (!self->open)
        return NULL;
    wide_add_legend(&self->wide, self->out);
    end_section(self);
    if (self->section.whole_run && !self->query->per_run && summary->hosts.list.len < 2 &&
        !summary->has_cases) {
        add_mean(self, &summary->user_ns, PT_SECOND, 6, "seconds user");
        add_mean(self, &summary->system_ns, PT_SECOND, 6, "seconds sys");
        add_mean(self, &summary->max_rss_kib, 1024, 1, "MiB peak memory");
    }
    context_text_show(&self->context, self->out);
    add_reasons(self);
    if (summary->failed_runs) {
        char text[100];
        snprintf(text, sizeof text, " The command exited with status %llu",
                 (unsigned long long)summary->failed_status);
        out_end_line(self->out);
        out_text(self->out, text, 0, OUT_RED);
        if (self->section.run != 1)
            pt_buf_printf(&self->out->buf, "; %u of the runs failed", summary->failed_runs);
        pt_buf_puts(&self->out->buf, ".\n");
    }
    out_end_line(self->out);
    return NULL;
}

static struct pt_error *attach(struct view *view, struct pt_sink *replay)
{
    struct text_view *self = (struct text_view *)view;
    PT_TRY(context_summary_attach(&self->context, self->query, replay));
    PT_TRY(sparklines_attach(&self->sparklines, self->query, self->files, replay));
    return run_summary_attach(&self->summary, self->query, replay);
}

static void deinit(struct view *view)
{
    struct text_view *self = (struct text_view *)view;
    run_summary_deinit(&self->summary);
    sparklines_deinit(&self->sparklines);
    context_summary_deinit(&self->context);
    pt_namesakes_deinit(&self->namesakes);
    wide_deinit(&self->wide);
    pt_keys_deinit(&self->unsupported);
    pt_buf_deinit(&self->phase);
    pt_buf_deinit(&self->host);
    pt_buf_deinit(&self->scratch);
}

struct pt_error *view_text_create(const struct view_setup *setup, struct view **view)
{
    static const int scope_widths[PT_SCOPE_COUNT] = {
        [PT_SCOPE_CPU] = 6,          [PT_SCOPE_CORE] = 10,  [PT_SCOPE_THREAD] = 23,
        [PT_SCOPE_CGROUP] = 23,      [PT_SCOPE_HOST] = 16,  [PT_SCOPE_THREAD_NAME] = 16,
        [PT_SCOPE_CLUSTER] = 12,     [PT_SCOPE_CACHE] = 14, [PT_SCOPE_PROCESS] = 23,
        [PT_SCOPE_PROCESS_NAME] = 16};
    const struct text_view self = {.view = {add_frame, finish, deinit, attach},
                                   .out = setup->out,
                                   .query = setup->query,
                                   .files = setup->files,
                                   .is_wide = setup->wide,
                                   .names_unsupported = setup->wide ||
                                                        pt_query_over_time(setup->query) ||
                                                        setup->query->scope != PT_SCOPE_ALL,
                                   .scope_width = scope_widths[setup->query->scope],
                                   .value_width = VALUE_WIDTH,
                                   .unit_width = 4};
    return view_create(&self, sizeof self, view);
}
