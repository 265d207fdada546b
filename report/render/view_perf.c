/*
 * Turns frames into the lines of perf's layouts. The frames of one interval, or of one set of
 * totals, make a section, which can have headings before it and a footer after it.
 */
#include "lib/base/parse.h"
#include "lib/model/event_name.h"
#include "lib/model/facts.h"
#include "lib/replay/runs.h"
#include "report/render/reasons.h"
#include "report/render/view_perf_parts.h"

#include <inttypes.h>
#include <locale.h>
#include <stdio.h>

enum {
    INTERVALS_A_HEADING = 25,
    LEAST_UNIT_WIDTH = 4
};

/* perf has no scope of hosts: they get the column of cgroups, so that they still add up. */
static const char *const scope_keys[PT_SCOPE_COUNT] = {
    [PT_SCOPE_CPU] = "cpu",         [PT_SCOPE_CORE] = "core",
    [PT_SCOPE_DIE] = "die",         [PT_SCOPE_SOCKET] = "socket",
    [PT_SCOPE_NODE] = "node",       [PT_SCOPE_THREAD] = "thread",
    [PT_SCOPE_CLUSTER] = "cluster", [PT_SCOPE_CACHE] = "cache",
    [PT_SCOPE_PROCESS] = "thread",  [PT_SCOPE_PROCESS_NAME] = "thread"};

const char *view_perf_scope_key(enum pt_scope scope)
{
    return scope_keys[scope];
}

struct section {
    bool open, totals;
    uint32_t run;
    uint64_t end_ns;
    char time[PERF_TEXT_BYTES], first_scope[PERF_TEXT_BYTES];
    struct perf_place first; /* where its first frame belongs */
};

struct perf_view {
    struct view view;
    struct perf_writer writer;
    const struct pt_query *query;
    const struct pt_log *log;
    bool is_stat, is_text;
    locale_t locale; /* the user's, for text; otherwise 0 */

    struct section section;
    uint64_t intervals;
    PT_VEC(bool) hidden;        /* for each row of the section's frames */
    PT_VEC(struct pt_buf) held; /* the same: its lines, where those of one event go together */
    perf_columns columns;
    PT_VEC(struct perf_run) runs;
    struct reasons reasons;
    bool partial;
};

static bool has_context(const struct pt_frame *frame)
{
    PT_EACH (row, &frame->rows)
        if (pt_row_is_context(row) && row->cell->present)
            return true;
    return false;
}

static struct perf_place place_of(const struct perf_view *self, const struct pt_frame *frame)
{
    const struct perf_style *style = &self->writer.style;
    const struct pt_place *ids = &frame->place;
    enum pt_scope scope = self->query->scope;
    struct perf_place place = {.time = *self->section.time ? self->section.time : NULL,
                               .scope_key = scope_keys[scope],
                               .cgroup = scope == PT_SCOPE_HOST     ? frame->scope
                                         : scope != PT_SCOPE_CGROUP ? style->cgroup
                                         : frame->is_others         ? frame->scope
                                                                    : ids->cgroup};
    bool of_cpus = ids->socket >= 0 || ids->node >= 0 ||
                   (frame->is_others && scope != PT_SCOPE_CPU && place.scope_key &&
                    strcmp(place.scope_key, "thread") != 0);
    if (place.scope_key && (of_cpus || ids->cpu >= 0 || ids->tid >= 0 || *ids->thread)) {
        place.scope = frame->scope;
        place.has_cpu_count = of_cpus;
        place.cpu_count = ids->cpu_count;
    } else if (place.scope_key && self->is_stat) {
        /* Such as duration_time, which is counted nowhere. All lines have the same columns. */
        bool of_tasks = !strcmp(place.scope_key, "thread");
        place.scope = of_tasks ? "(all)-0" : self->section.first.scope;
        /* Under the first CPU's name, the whole machine's figures would be wrong. */
        if (!of_tasks && has_context(frame))
            place.scope = "all";
        place.has_cpu_count = self->section.first.has_cpu_count;
        place.cpu_count = 1;
    }
    return place;
}

static bool has_total(const struct pt_frame *frame, const struct pt_event *event)
{
    struct pt_event_name part, total;
    pt_event_name_parse(&part, event->name, "");
    if (!pt_pmu_is_core_type(part.pmu))
        return false;
    PT_EACH (row, &frame->rows) {
        if (!row->event || !(row->event->flags & PT_EVENT_TOTAL))
            continue;
        pt_event_name_parse(&total, row->name, "");
        if (!strcmp(total.key, part.key) && total.modifiers == part.modifiers)
            return true;
    }
    return false;
}

static bool is_hidden(const struct perf_style *style, const struct pt_frame *frame,
                      const struct pt_frame_row *row)
{
    const struct pt_event *event = row->beside ? row->beside->event : row->event;
    if (style->no_counts || !event)
        return style->no_counts;
    if (style->core_rows == PERF_TOTAL_ONLY)
        return has_total(frame, event);
    return style->core_rows == PERF_TYPES_ONLY && event->flags & PT_EVENT_TOTAL;
}

/* --metric-only has the first of these kinds that there is. */
enum metric_kind {
    ASKED_FOR,
    RATIO,
    RATE, /* perf leaves them out, and prints an empty table where there is no PMU */
    METRIC_KINDS
};

static enum metric_kind kind_of(const struct pt_frame_row *row)
{
    if (!row->beside)
        return ASKED_FOR;
    const char *label = row->metric->label;
    return strstr(label, "/sec") || !strcmp(label, "CPUs utilized") ? RATE : RATIO;
}

static struct pt_error *add_columns(struct perf_view *self, const struct pt_frame *frame,
                                    enum metric_kind kind)
{
    PT_EACH (row, &frame->rows) {
        if (!row->metric || self->hidden.at[row - frame->rows.at] || kind_of(row) != kind ||
            (row->beside && row->beside->event->flags & PT_EVENT_NOT_SUPPORTED))
            continue;
        const struct perf_metric metric = perf_metric_of(row);
        bool of_event =
            row->beside && kind == RATIO && (metric.percent || *row->beside->event->pmu);
        struct perf_column column = {.cell = row->cell};
        snprintf(column.heading, sizeof column.heading, "%.99s%s%.299s",
                 of_event ? row->beside->name : "", of_event ? " " : "",
                 kind == RATE ? row->name : metric.unit);
        PT_TRY(pt_vec_push(&self->columns, column));
    }
    return NULL;
}

static struct pt_error *choose_columns(struct perf_view *self, const struct pt_frame *frame)
{
    self->columns.len = 0;
    for (enum metric_kind kind = 0; kind < METRIC_KINDS && !self->columns.len; kind++)
        PT_TRY(add_columns(self, frame, kind));
    return NULL;
}

static void add_headings(struct perf_view *self)
{
    struct perf_writer *writer = &self->writer;
    const struct section *section = &self->section;
    const perf_columns *columns = writer->style.metrics_only ? &self->columns : NULL;
    bool clear = writer->style.clear_screen && !section->totals;
    if (clear)
        pt_buf_puts(&writer->out->buf, "\033[H\033[2J\n");
    if (!self->is_text) {
        if (columns && (clear || !self->intervals))
            perf_fields_headings(writer, &section->first, columns);
    } else if (section->totals) {
        perf_text_title(writer, section->run ? 1 : self->runs.len);
        if (columns)
            perf_text_headings(writer, &section->first, columns);
    } else if (clear || self->intervals % INTERVALS_A_HEADING == 0) {
        perf_text_headings(writer, &section->first, columns);
    }
    self->intervals++;
}

static struct pt_error *begin_section(struct perf_view *self, const struct pt_frame *frame,
                                      bool totals)
{
    const struct perf_style *style = &self->writer.style;
    struct section *section = &self->section;
    section->open = true;
    section->totals = totals;
    section->run = frame->run;
    section->end_ns = frame->end_ns;
    *section->time = '\0';
    if (!totals && frame->has_time)
        snprintf(section->time, sizeof section->time, "%" PRIu64 ".%09" PRIu64,
                 (uint64_t)(frame->end_ns / PT_SECOND), (uint64_t)(frame->end_ns % PT_SECOND));
    else if (totals && style->summary && style->separator && !style->unlabelled_summary)
        snprintf(section->time, sizeof section->time, "summary");
    if (!self->is_stat)
        return NULL;

    section->first = (struct perf_place){0};
    section->first = place_of(self, frame);
    snprintf(section->first_scope, sizeof section->first_scope, "%s", frame->scope);
    section->first.scope = section->first.scope ? section->first_scope : NULL;
    PT_TRY(pt_vec_resize(&self->hidden, frame->rows.len));
    PT_EACH (row, &frame->rows) {
        self->hidden.at[row - frame->rows.at] = is_hidden(style, frame, row);
        if (row->event)
            self->writer.unit_width = PT_MAX(self->writer.unit_width, (int)strlen(row->unit));
    }
    if (style->metrics_only)
        PT_TRY(choose_columns(self, frame));
    add_headings(self);
    return NULL;
}

static struct pt_error *end_section(struct perf_view *self)
{
    struct section *section = &self->section;
    if (!section->open)
        return NULL;
    section->open = false;
    PT_EACH (lines, &self->held) {
        PT_TRY(pt_buf_check(lines));
        if (lines->len)
            pt_buf_add(&self->writer.out->buf, lines->at, lines->len);
        lines->len = 0;
    }
    if (self->is_text && section->totals)
        perf_text_footer(&self->writer, &self->runs.at[section->run ? section->run - 1 : 0],
                         section->run ? 1 : self->runs.len);
    return NULL;
}

static void add_line(struct perf_view *self, const struct perf_line *line)
{
    (self->is_text ? perf_text_line : perf_fields_line)(&self->writer, line);
}

/* Counting was switched off throughout, so the frame's zeros are no counts. */
static bool is_paused(const struct perf_view *self, const struct pt_frame *frame)
{
    return self->is_stat && !frame->duration_ns;
}

static void add_event(struct perf_view *self, const struct pt_frame *frame,
                      const struct pt_frame_row *row, struct perf_line line)
{
    const struct pt_cell *cell = row->cell;
    self->partial |= cell->status == PT_PARTIAL;
    char name[PT_NAME_BYTES];
    line.event = row->event;
    line.name = self->is_stat ? perf_event_name(name, frame, row->event) : row->event->name;
    line.cell = *cell;
    if (self->writer.style.mean && frame->run)
        line.cell.stderr_of_mean = -1;
    line.running = cell->has_running ? cell->running : 0;
    line.running /= frame->runs > 1 && cell->runs ? cell->runs : 1;
    line.metric = view_next_metric(row);
    if (is_paused(self, frame) && cell->status != PT_NOT_SUPPORTED) {
        line.cell = PT_CELL(PT_NOT_COUNTED);
        line.metric = NULL;
    }
    add_line(self, &line);
    line.event = NULL;
    while (line.metric && (line.metric = view_next_metric(line.metric)))
        add_line(self, &line);
}

/* Moves what was written from `start` on, so that it follows the same row of earlier scopes. */
static struct pt_error *hold(struct perf_view *self, size_t row, size_t start)
{
    struct pt_buf *buf = &self->writer.out->buf;
    if (row >= self->held.len)
        PT_TRY(pt_vec_resize(&self->held, row + 1));
    if (buf->len > start)
        pt_buf_add(&self->held.at[row], buf->at + start, buf->len - start);
    buf->len = start;
    return NULL;
}

static bool is_mean(const struct perf_view *self, const struct pt_frame *frame)
{
    bool mean = frame->schema->flags & PT_SCHEMA_MEAN || self->writer.style.mean ||
                (self->is_stat && !frame->run);
    PT_EACH (row, &frame->rows)
        mean |= row->event && row->cell->present && row->cell->runs > 1;
    return mean;
}

static const char *without_root(const char *cgroup)
{
    return cgroup + strspn(cgroup, "/");
}

static bool is_counter(const struct pt_frame_row *row)
{
    return row->event && !pt_row_is_context(row);
}

/* perf takes -e a,b -G x,y to mean a in x, and b in y. Gives each counter's cgroup, or NULL. */
static const char *const *paired_cgroups(const struct perf_view *self, const struct pt_frame *frame)
{
    const pt_strings *cgroups = &self->writer.style.cgroup_of_event;
    if (!cgroups->len || !*frame->place.cgroup)
        return NULL;
    size_t counters = 0;
    PT_EACH (row, &frame->rows) {
        /* With several types of core, the rows are not the events of -e. */
        if (row->event && row->event->flags & PT_EVENT_TOTAL)
            return NULL;
        counters += is_counter(row);
    }
    return counters == cgroups->len ? cgroups->at : NULL;
}

static bool is_left_out(const struct perf_view *self, const struct pt_frame_row *row, size_t index)
{
    const struct pt_cell *cell = row->cell;
    if (!cell->present || !self->is_stat)
        return row->metric ? !pt_cell_has_value(cell) : !cell->present;
    bool nothing = cell->status == PT_IDLE || cell->status == PT_NOT_SUPPORTED ||
                   (cell->status == PT_MEASURED && cell->value == 0);
    return self->hidden.at[index] || (self->writer.style.no_zeros && nothing);
}

static struct pt_error *add_rows(struct perf_view *self, const struct pt_frame *frame,
                                 const struct perf_place *place)
{
    const struct perf_line blank = {.place = place, .mean = is_mean(self, frame)};
    bool by_event = self->is_stat && place->scope && !place->has_cpu_count;
    const char *const *cgroup = paired_cgroups(self, frame);
    for (size_t i = 0; i < frame->rows.len; i++) {
        const struct pt_frame_row *row = &frame->rows.at[i];
        size_t start = self->writer.out->buf.len;
        bool elsewhere = cgroup && is_counter(row) &&
                         strcmp(without_root(*cgroup++), without_root(frame->place.cgroup)) != 0;
        if (elsewhere || is_left_out(self, row, i))
            continue;
        if (row->event)
            add_event(self, frame, row, blank);
        else if (view_stands_alone(row) && !is_paused(self, frame))
            add_line(self, &(struct perf_line){place, .mean = blank.mean, .metric = row});
        if (by_event)
            PT_TRY(hold(self, i, start));
    }
    return NULL;
}

/* What the kernel gave, before scaling: the count, the time enabled and the time running. */
static void add_readings(struct out *out, const struct pt_frame *frame, bool scoped)
{
    PT_EACH (row, &frame->rows) {
        const struct pt_cell *cell = row->cell;
        if (!row->event || !cell->present || !cell->has_raw)
            continue;
        out_text(out, row->name, 0, OUT_PLAIN);
        pt_buf_puts(&out->buf, scoped ? ": " : "");
        out_text(out, scoped ? frame->scope : "", 0, OUT_PLAIN);
        pt_buf_printf(&out->buf, ": %.0Lf %.0Lf %.0Lf\n", (long double)cell->raw,
                      (long double)cell->enabled, (long double)cell->running);
    }
}

static struct pt_error *add_to_section(struct perf_view *self, const struct pt_frame *frame,
                                       bool totals)
{
    const struct section *section = &self->section;
    struct perf_writer *writer = &self->writer;
    bool same = section->open && section->totals == totals && section->run == frame->run &&
                (totals || section->end_ns == frame->end_ns);
    if (!same || !self->is_stat)
        PT_TRY(end_section(self));
    if (writer->style.raw_readings)
        add_readings(writer->out, frame, self->query->scope != PT_SCOPE_ALL);
    if (!section->open)
        PT_TRY(begin_section(self, frame, totals));
    reasons_collect(&self->reasons, frame);
    const struct perf_place place = place_of(self, frame);
    if (!writer->style.metrics_only)
        return add_rows(self, frame, &place);
    if (is_paused(self, frame) || (place.scope && place.scope != frame->scope))
        return NULL;
    PT_TRY(choose_columns(self, frame));
    (self->is_text ? perf_text_metrics : perf_fields_metrics)(writer, &place, &self->columns);
    return NULL;
}

/* Without a frame, it ends the section. */
static struct pt_error *write_in_locale(struct perf_view *self, const struct pt_frame *frame,
                                        bool totals)
{
    /* The command could not be started. */
    if (frame && self->is_stat && !frame->has_time)
        return NULL;
    locale_t before = uselocale(self->locale);
    struct pt_error *error = frame ? add_to_section(self, frame, totals) : end_section(self);
    uselocale(before);
    return error;
}

static struct pt_error *add_frame(struct view *view, const struct pt_frame *frame)
{
    struct perf_view *self = (struct perf_view *)view;
    if (frame->case_name)
        return pt_fail(
            PT_ERROR_USAGE,
            "perf's layouts have no column for a benchmark's cases: use --format csv or json");
    return write_in_locale(self, frame, !pt_query_over_time(self->query));
}

static struct pt_error *add_summary(void *self, const struct pt_frame *frame)
{
    return write_in_locale(self, frame, true);
}

/* The frames of a section come together, so none is half done when the input pauses. */
static struct pt_error *release(struct view *view)
{
    return write_in_locale((struct perf_view *)view, NULL, false);
}

static struct pt_error *hear(void *context, const struct pt_announcement *news)
{
    struct perf_view *self = context;
    if (news->run > self->runs.len)
        PT_TRY(pt_vec_resize(&self->runs, news->run));
    struct perf_run *run = &self->runs.at[news->run - 1];
    if (news->kind == PT_INTERVAL_COUNTED)
        run->elapsed_ns += news->end_ns - news->start_ns;
    if (news->kind != PT_SEGMENT_ENDS)
        return NULL;
    run->has_cpu_times = pt_fact_number(news->schema, PT_FACT_USER_NS, &run->user_ns) &&
                         pt_fact_number(news->schema, PT_FACT_SYSTEM_NS, &run->system_ns);
    /* Such a run is the last. */
    if (self->writer.style.mean && pt_runs_leave_out(news->schema, news->run, news->on_clock))
        self->runs.len--;
    return NULL;
}

static struct pt_error *attach(struct view *view, struct pt_sink *replay)
{
    struct perf_view *self = (struct perf_view *)view;
    if (self->is_text)
        PT_TRY(pt_replay_listen(replay, (struct pt_listener){hear, self}));
    if (!self->writer.style.summary)
        return NULL;
    struct pt_query totals = *self->query;
    totals.intervals = totals.per_phase = false;
    totals.per_run = true;
    return pt_replay_add(replay, &totals, (struct pt_frame_sink){add_summary, self}, NULL);
}

static struct pt_error *finish(struct view *view, const struct pt_health *health)
{
    (void)health;
    struct perf_view *self = (struct perf_view *)view;
    if (!self->is_stat && self->partial)
        pt_warn(self->log,
                "some values are partial, which perf's layout cannot show; --format csv does");
    if (!self->is_stat)
        return NULL;
    PT_TRY(release(view));
    PT_TRY(out_flush(self->writer.out));
    /* The recorder has warned of the others as they happened. */
    self->reasons.seen &= UINT64_MAX << PT_INCIDENT_KINDS | 1ULL << PT_INCIDENT_UNATTRIBUTED |
                          1ULL << PT_INCIDENT_LOST_SWITCHES;
    /* These can be routine, and a script that reads standard error expects nothing but rows. */
    bool explain = self->is_text || self->writer.style.raw_readings;
    for (const char *reason; explain && (reason = reasons_next(&self->reasons));)
        pt_warn(self->log, "some counts are missing: %s", reason);
    return NULL;
}

static void deinit(struct view *view)
{
    struct perf_view *self = (struct perf_view *)view;
    if (self->locale)
        freelocale(self->locale);
    PT_EACH (lines, &self->held)
        pt_buf_deinit(lines);
    pt_vec_deinit(&self->held);
    pt_vec_deinit(&self->hidden);
    pt_vec_deinit(&self->columns);
    pt_vec_deinit(&self->runs);
}

struct pt_error *view_perf_create_styled(const struct view_setup *setup,
                                         const struct perf_style *style, struct view **view)
{
    const char *separator = style->separator;
    if (separator && !*separator)
        return pt_fail(PT_ERROR_USAGE, "-x needs a separator, such as a comma");
    if (setup->query->per_phase && !pt_query_over_time(setup->query))
        return pt_fail(PT_ERROR_USAGE,
                       "perf's layouts have no column for phases: use --format csv");
    struct perf_view self = {
        .view = {add_frame, finish, deinit, attach, release},
        .writer = {setup->out, *style, .unit_width = LEAST_UNIT_WIDTH},
        .query = setup->query,
        .log = setup->log,
        .is_stat = style->title,
        .is_text = !separator && !style->json,
    };
    if (separator && !strcmp(separator, "\\t"))
        self.writer.style.separator = "\t";
    PT_TRY(view_create(&self, sizeof self, view));
    /* One that is not installed leaves the numbers plain. */
    if (self.is_text)
        ((struct perf_view *)*view)->locale = newlocale(LC_NUMERIC_MASK, "", (locale_t)0);
    return NULL;
}

struct pt_error *view_perf_create(const struct view_setup *setup, struct view **view)
{
    return view_perf_create_styled(
        setup, &(struct perf_style){setup->separator, .json = !setup->separator}, view);
}
