/* A report's documented columns. */
#include "report/base/unit.h"
#include "report/render/table.h"
#include "report/render/view.h"

enum {
    RUN,
    PHASE,
    START,
    END,
    SCOPE,
    KIND,
    NAME,
    VALUE,
    UNIT,
    RAW,
    ENABLED,
    RUNNING,
    RUNS,
    STDDEV,
    STATUS,
    REASON,
    TIME,
    HOST,
    PID,
    TID,
    CASE,
    LOW,
    MEAN,
    HIGH,
    PPID,
    COLUMNS
};

static const char *const columns[COLUMNS] = {
    "run", "phase",   "start",   "end",  "scope",  "kind",   "name",   "value", "unit",
    "raw", "enabled", "running", "runs", "stddev", "status", "reason", "time",  "host",
    "pid", "tid",     "case",    "low",  "mean",   "high",   "ppid"};

struct table_view {
    struct view view;
    struct table table;
    /* Printing a date is slow, and all the scopes of a window have the same. */
    uint64_t time_ns;
    struct clock_text time;
};

static struct pt_error *add_row(struct table *table, struct value *row,
                                const struct pt_frame_row *shown)
{
    const struct value empty = {0};
    const struct pt_cell *cell = shown->cell;
    row[NAME] = value_text(shown->name);
    row[VALUE] = value_of_cell(cell);
    bool for_people = shown->metric && table->format == OUT_MARKDOWN;
    row[UNIT] = value_text(for_people ? unit_of_metric(shown->name, shown->unit) : shown->unit);
    row[RAW] = cell->has_raw ? value_count(cell->raw) : empty;
    row[ENABLED] = cell->has_raw ? value_count(cell->enabled) : empty;
    row[RUNNING] = cell->has_running ? value_count(cell->running) : empty;
    row[RUNS] = cell->runs ? value_count(cell->runs) : empty;
    row[STDDEV] = cell->stddev >= 0 ? value_real(cell->stddev) : empty;
    row[STATUS] = value_text(pt_status_name(cell->status));
    row[REASON] = value_text(cell->reason);
    bool has_range = cell->range.weight && pt_cell_has_value(cell);
    row[LOW] = has_range ? value_real(cell->range.low) : empty;
    row[MEAN] = has_range ? value_real(cell->range.mean) : empty;
    row[HIGH] = has_range ? value_real(cell->range.high) : empty;
    PT_TRY(table_row(table, row));
    table->same = NAME;
    return NULL;
}

static struct pt_error *add_frame(struct view *view, const struct pt_frame *frame)
{
    struct table_view *self = (struct table_view *)view;
    struct table *table = &self->table;
    struct value row[COLUMNS] = {[CASE] = value_text(frame->case_name),
                                 [PHASE] = value_text(frame->phase),
                                 [SCOPE] = value_text(frame->scope),
                                 [HOST] = value_text(frame->host)};
    if (frame->run)
        row[RUN] = value_count(frame->run);
    if (frame->has_time) {
        row[START] = value_fixed(frame->start_ns, 9);
        row[END] = value_fixed(frame->end_ns, 9);
    }
    if (frame->has_time && frame->epoch_ns) {
        if (self->time_ns != frame->epoch_ns + frame->start_ns)
            self->time = view_time(frame);
        self->time_ns = frame->epoch_ns + frame->start_ns;
        row[TIME] = value_text(self->time.text);
    }
    if (frame->place.pid >= 0)
        row[PID] = value_count((uint32_t)frame->place.pid);
    if (frame->place.tid >= 0)
        row[TID] = value_count((uint32_t)frame->place.tid);
    if (frame->place.parent >= 0)
        row[PPID] = value_count((uint32_t)frame->place.parent);
    table->same = 0;
    PT_EACH (shown, &frame->rows) {
        if (shown == frame->rows.at || (shown->metric && shown[-1].event) ||
            pt_row_is_context(shown) != pt_row_is_context(shown - 1)) {
            row[KIND] = value_text(pt_row_kind(shown));
            table->same = PT_MIN(table->same, KIND);
        }
        if (shown->cell->present)
            PT_TRY(add_row(table, row, shown));
    }
    return NULL;
}

static struct pt_error *finish(struct view *view, const struct pt_health *health)
{
    (void)health;
    return table_end(&((struct table_view *)view)->table, NULL);
}

static struct pt_error *release(struct view *view)
{
    return table_release(&((struct table_view *)view)->table);
}

static void deinit(struct view *view)
{
    table_deinit(&((struct table_view *)view)->table);
}

struct pt_error *view_table_create(const struct view_setup *setup, struct view **view)
{
    const struct table_view self = {{add_frame, finish, deinit, .release = release}};
    PT_TRY(view_create(&self, sizeof self, view));
    struct table *table = &((struct table_view *)*view)->table;
    table_begin(table, setup->out, setup->format, "perftape.report/1", columns, COLUMNS);
    table->repeated.first = TIME;
    table->repeated.last = CASE;
    return NULL;
}
