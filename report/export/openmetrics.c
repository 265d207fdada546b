/* OpenMetrics text with time stamps. It wants each series in one piece, so samples are sorted. */
#include "lib/base/number.h"
#include "lib/model/facts.h"
#include "report/export/export.h"
#include "report/export/sample_sorter.h"
#include "report/export/series.h"

#include <string.h>

enum family {
    COUNTS,
    LEVELS,
    METRICS,
    FLAWS,
    TOTALS,
    FAMILIES
};

static const struct {
    const char *name, *help;
    bool counter;
} families[FAMILIES] = {
    [COUNTS] = {"perftape_event", "The running sum of an event's intervals.", true},
    [LEVELS] = {"perftape_level", "An event that is a level, not a count.", false},
    [METRICS] = {"perftape_metric", "A metric over the interval that ends here.", false},
    [FLAWS] = {"perftape_incomplete_intervals",
               "Intervals in which an event was partial or not counted.", true},
    [TOTALS] = {"perftape_run_value", "An event's total, as perftape report gives it.", false},
};

/* The rows of one set of labels, in the families that apply to it. */
struct labelled {
    const char *labels;
    uint32_t run, repeat;
    bool started;
    uint64_t flaws;
    struct value sum;
};

/* A run without a date has no epoch, and is given one in the end. */
struct run_time {
    uint64_t epoch_ns, end_ns;
};

struct openmetrics {
    struct view view;
    struct view_setup setup;
    struct export_index index;
    PT_VEC(struct labelled) list; /* for each series */
    struct pt_arena labels;
    PT_VEC(struct run_time) runs;
    struct sorter sorter;
    struct pt_buf scratch, clean;
};

static void add_label(struct openmetrics *self, const char *name, const char *text)
{
    struct pt_buf *buf = &self->scratch;
    if (!text || !*text)
        return;
    self->clean.len = 0;
    pt_escape(&self->clean, text, PT_ESCAPE_TERMINAL);
    pt_buf_printf(buf, "%s%s=\"", buf->len ? "," : "", name);
    for (const char *at = pt_buf_text(&self->clean); *at; at++) {
        if (*at == '"' || *at == '\\')
            pt_buf_byte(buf, '\\');
        pt_buf_byte(buf, (uint8_t)*at);
    }
    pt_buf_byte(buf, '"');
}

static struct pt_error *set_labels(struct openmetrics *self, const struct pt_frame *frame,
                                   const struct pt_frame_row *row,
                                   const struct export_series *which)
{
    if (which->number >= UINT32_MAX / FAMILIES)
        return pt_fail(PT_ERROR_LIMIT, "too many series: export fewer files at a time");
    if (which->is_new)
        PT_TRY(pt_vec_push(&self->list,
                           (struct labelled){.run = frame->run, .repeat = which->repeat}));
    struct labelled *series = &self->list.at[which->number];
    const struct pt_place *place = &frame->place;
    bool by_process = pt_query_by_process(self->setup.query);
    const struct {
        const char *name;
        int64_t id;
    } ids[] = {{"run", frame->run},
               {"cpu", place->cpu},
               {"socket", place->socket},
               {"die", place->die},
               {"cluster", place->cluster},
               {"cache_level", place->cache_level},
               {"cache", place->cache},
               {"core", place->core},
               {"node", place->node},
               {"pid", by_process ? place->pid : PT_ANY},
               {"tid", place->tid},
               {"repeat", series->repeat ? (int64_t)series->repeat + 1 : PT_ANY}};
    self->scratch.len = 0;
    add_label(self, pt_row_kind(row), *row->name ? row->name : "unnamed");
    add_label(self, "unit", row->unit);
    add_label(self, "host", pt_fact(frame->schema, PT_FACT_HOSTNAME));
    for (size_t i = 0; i < PT_COUNT(ids); i++)
        if (ids[i].id >= 0)
            pt_buf_printf(&self->scratch, ",%s=\"%lld\"", ids[i].name, (long long)ids[i].id);
    char born[PT_NUMBER_BYTES];
    pt_print_fixed(born, place->born_ns, 9);
    add_label(self, "born", which->label != frame->scope ? born : NULL);
    add_label(self, frame->is_others ? "scope" : by_process ? "process" : "thread", place->thread);
    add_label(self, "cgroup", place->cgroup);
    add_label(self, "phase", self->setup.query->per_phase ? frame->phase : NULL);
    series->labels = pt_buf_text(&self->scratch);
    PT_TRY(pt_buf_check(&self->clean));
    PT_TRY(pt_buf_check(&self->scratch));
    return pt_arena_keep(&self->labels, &series->labels);
}

static struct pt_error *add_sample(struct openmetrics *self, uint32_t labels, enum family family,
                                   uint64_t time_ns, struct value value)
{
    return sorter_add(&self->sorter, labels * FAMILIES + family, (struct sample){time_ns, value});
}

static struct value plus(struct value sum, const struct pt_cell *cell)
{
    pt_u128 digits;
    if (sum.kind == VALUE_EMPTY)
        return value_of_cell(cell);
    if (sum.kind == VALUE_FIXED && cell->exact && sum.decimals == cell->decimals &&
        !__builtin_add_overflow(sum.digits, cell->count, &digits))
        return value_fixed(digits, sum.decimals);
    double real = sum.kind == VALUE_REAL
                      ? sum.real
                      : (double)sum.digits / (double)pt_power_of_ten(sum.decimals);
    return value_real(real + cell->value);
}

static struct pt_error *add_interval(void *context, const struct pt_frame *frame,
                                     const struct pt_frame_row *row,
                                     const struct export_series *which)
{
    struct openmetrics *self = context;
    uint32_t number = which->number;
    if (which->is_new)
        PT_TRY(set_labels(self, frame, row, which));
    struct labelled *series = &self->list.at[number];
    if (row->cell->status >= PT_PARTIAL && row->event) {
        if (!series->flaws)
            PT_TRY(add_sample(self, number, FLAWS, frame->start_ns, value_count(0)));
        PT_TRY(add_sample(self, number, FLAWS, frame->end_ns, value_count(++series->flaws)));
    }
    if (!pt_cell_has_value(row->cell))
        return NULL;
    if (!pt_row_adds_up(row))
        return add_sample(self, number, row->metric ? METRICS : LEVELS, frame->end_ns,
                          value_of_cell(row->cell));
    /* Without a start from zero, rate() and increase() would miss the first interval. */
    if (!series->started)
        PT_TRY(add_sample(self, number, COUNTS, frame->start_ns, value_count(0)));
    series->started = true;
    series->sum = plus(series->sum, row->cell);
    return add_sample(self, number, COUNTS, frame->end_ns, series->sum);
}

static struct pt_error *add_total(void *context, const struct pt_frame *frame,
                                  const struct pt_frame_row *row, const struct export_series *which)
{
    struct openmetrics *self = context;
    /* A task goes by its last name, as in a report's totals. */
    if (which->is_new || frame->place.tid >= 0 || frame->place.pid >= 0)
        PT_TRY(set_labels(self, frame, row, which));
    if (!pt_row_adds_up(row) || !pt_cell_has_value(row->cell))
        return NULL;
    return add_sample(self, which->number, TOTALS, frame->end_ns, value_of_cell(row->cell));
}

static struct pt_error *add_rows(struct openmetrics *self, const struct pt_frame *frame,
                                 export_visitor *add)
{
    if (frame->run >= self->runs.len)
        PT_TRY(pt_vec_resize(&self->runs, frame->run + 1));
    struct run_time *run = &self->runs.at[frame->run];
    *run = (struct run_time){frame->schema->epoch_ns, PT_MAX(run->end_ns, frame->end_ns)};
    return export_index_visit(&self->index, frame, add, self);
}

static struct pt_error *add_frame(struct view *view, const struct pt_frame *frame)
{
    return add_rows((struct openmetrics *)view, frame, add_interval);
}

static struct pt_error *add_totals(void *self, const struct pt_frame *frame)
{
    return add_rows(self, frame, add_total);
}

/* Multiplexed intervals are scaled one by one, so totals take a query of their own. */
static struct pt_error *attach(struct view *view, struct pt_sink *replay)
{
    struct pt_query totals = *((struct openmetrics *)view)->setup.query;
    totals.intervals = false;
    totals.window_ns = 0;
    return pt_replay_add(replay, &totals, (struct pt_frame_sink){add_totals, view}, NULL);
}

static void date_runs(struct openmetrics *self)
{
    uint64_t time_ns = self->setup.saved_ns;
    bool undated = false;
    for (size_t i = self->runs.len; i-- > 1;) {
        struct run_time *run = &self->runs.at[i];
        if (run->epoch_ns)
            continue;
        time_ns -= PT_MIN(time_ns, run->end_ns);
        run->epoch_ns = time_ns;
        undated = true;
    }
    if (undated)
        pt_warn(self->setup.log, "the input does not say when it was recorded; it is taken to end "
                                 "when the newest file was last changed");
}

struct printer {
    struct out *out;
    enum family family;
    const char *labels;
    uint64_t epoch_ns;
    struct sample held; /* its value is empty if there is none */
    bool introduced;
};

static pt_u128 microseconds(const struct printer *printer, const struct sample *sample)
{
    return ((pt_u128)printer->epoch_ns + sample->time_ns) / 1000;
}

/* The arithmetic by which Prometheus gets from our seconds to its milliseconds. */
static int64_t milliseconds(const struct printer *printer, const struct sample *sample)
{
    return (int64_t)((double)(uint64_t)microseconds(printer, sample) / 1e6 * 1000);
}

static struct pt_error *print_held(struct printer *printer)
{
    const struct value *value = &printer->held.value;
    const char *name = families[printer->family].name;
    bool counter = families[printer->family].counter;
    struct pt_buf *buf = &printer->out->buf;
    if (value->kind == VALUE_EMPTY)
        return NULL;
    if (!printer->introduced)
        pt_buf_printf(buf, "# TYPE %s %s\n# HELP %s %s\n", name, counter ? "counter" : "gauge",
                      name, families[printer->family].help);
    printer->introduced = true;
    char text[2 * PT_NUMBER_BYTES];
    char *end = value_print(value, text);
    *end++ = ' ';
    end = pt_print_fixed(end, microseconds(printer, &printer->held), 6);
    *end++ = '\n';
    pt_buf_puts(buf, name);
    pt_buf_puts(buf, counter ? "_total{" : "{");
    pt_buf_puts(buf, printer->labels);
    pt_buf_puts(buf, "} ");
    pt_buf_add(buf, text, (size_t)(end - text));
    printer->held.value.kind = VALUE_EMPTY;
    return out_drain(printer->out);
}

/* Prometheus refuses two samples in one millisecond: the later one stands. */
static struct pt_error *print_sample(void *context, const struct sample *sample)
{
    struct printer *printer = context;
    if (milliseconds(printer, sample) > milliseconds(printer, &printer->held))
        PT_TRY(print_held(printer));
    printer->held = *sample;
    return NULL;
}

static struct pt_error *finish(struct view *view, const struct pt_health *health)
{
    (void)health;
    struct openmetrics *self = (struct openmetrics *)view;
    date_runs(self);
    for (enum family family = 0; family < FAMILIES; family++) {
        struct printer printer = {.out = self->setup.out, .family = family};
        for (uint32_t i = 0; i < self->list.len; i++) {
            printer.labels = self->list.at[i].labels;
            printer.epoch_ns = self->runs.at[self->list.at[i].run].epoch_ns;
            PT_TRY(sorter_visit(&self->sorter, i * FAMILIES + family, print_sample, &printer));
            PT_TRY(print_held(&printer));
        }
    }
    pt_buf_puts(&self->setup.out->buf, "# EOF\n");
    return NULL;
}

static void deinit(struct view *view)
{
    struct openmetrics *self = (struct openmetrics *)view;
    export_index_deinit(&self->index);
    pt_arena_deinit(&self->labels);
    pt_vec_deinit(&self->list);
    pt_vec_deinit(&self->runs);
    sorter_deinit(&self->sorter);
    pt_buf_deinit(&self->scratch);
    pt_buf_deinit(&self->clean);
}

struct pt_error *export_openmetrics_create(const struct view_setup *setup, struct view **view)
{
    const struct openmetrics self = {.view = {add_frame, finish, deinit, attach},
                                     .setup = *setup,
                                     .index.by_phase = setup->query->per_phase};
    return view_create(&self, sizeof self, view);
}
