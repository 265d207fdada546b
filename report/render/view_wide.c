/*
 * A report as wide CSV. Its one header has to name every column, and a later run can bring new
 * ones, so the lines are held back until the input ends or pauses, or until there are many.
 */
#include "report/render/table.h"
#include "report/render/wide.h"

enum {
    MOST_HELD_BYTES = 16 << 20
};

static const char *const leading[] = {"run",   "phase", "start", "end",
                                      "scope", "time",  "host",  "status"};

struct held_line {
    size_t end, columns;
};

struct wide_view {
    struct view view;
    struct out *out;
    const struct pt_log *log;
    struct wide wide;
    struct pt_buf held;
    PT_VEC(struct held_line) lines;
    bool has_cases;     /* a column for them follows the leading ones */
    bool started;       /* the header is written */
    size_t shown, seen; /* the columns in it, and those that have been warned of too */
};

static bool is_present(const struct pt_frame_row *row)
{
    return row->event || row->cell->present;
}

/* The weakest of the values. One that is missing shows as an empty cell. */
static const char *status_of(const struct wide *wide, size_t count)
{
    int weakest = -1;
    for (size_t i = 0; i < count; i++) {
        const struct pt_cell *cell = wide->columns.at[i].cell;
        if (cell && pt_cell_has_value(cell))
            weakest = PT_MAX(weakest, (int)cell->status);
    }
    return pt_status_name(weakest < 0 ? PT_NOT_COUNTED : (enum pt_status)weakest);
}

static void add_line(struct pt_buf *buf, const struct pt_frame *frame, const struct wide_view *self,
                     size_t count)
{
    const struct wide *wide = &self->wide;
    const struct value empty = {0};
    const struct clock_text time = view_time(frame);
    const struct value first[PT_COUNT(leading)] = {
        frame->run ? value_count(frame->run) : empty,
        value_text(frame->phase),
        frame->has_time ? value_fixed(frame->start_ns, 9) : empty,
        frame->has_time ? value_fixed(frame->end_ns, 9) : empty,
        value_text(frame->scope),
        value_text(time.text),
        value_text(frame->host),
        value_text(status_of(wide, count))};
    for (size_t i = 0; i < PT_COUNT(first); i++)
        table_csv_cell(buf, i, first[i]);
    if (self->has_cases)
        table_csv_cell(buf, 1, value_text(frame->case_name));
    for (size_t i = 0; i < count; i++)
        table_csv_cell(buf, 1,
                       wide->columns.at[i].cell ? value_of_cell(wide->columns.at[i].cell) : empty);
}

static struct pt_error *start(struct wide_view *self)
{
    if (self->started)
        return NULL;
    struct pt_buf *buf = &self->out->buf;
    self->started = true;
    self->shown = self->seen = self->wide.columns.len;
    for (size_t i = 0; i < PT_COUNT(leading); i++)
        table_csv_cell(buf, i, value_text(leading[i]));
    if (self->has_cases)
        table_csv_cell(buf, 1, value_text("case"));
    PT_EACH (column, &self->wide.columns)
        table_csv_cell(buf, 1, value_text(column->name));
    pt_buf_byte(buf, '\n');
    PT_TRY(pt_buf_check(&self->held));
    size_t begin = 0;
    PT_EACH (line, &self->lines) {
        pt_buf_add(buf, self->held.at + begin, line->end - begin);
        pt_buf_repeat(buf, ',', self->shown - line->columns);
        pt_buf_byte(buf, '\n');
        begin = line->end;
        PT_TRY(out_drain(self->out));
    }
    pt_buf_deinit(&self->held);
    pt_vec_deinit(&self->lines);
    return NULL;
}

static struct pt_error *add_frame(struct view *view, const struct pt_frame *frame)
{
    struct wide_view *self = (struct wide_view *)view;
    struct wide *wide = &self->wide;
    self->has_cases |= frame->case_name && !self->started && !self->lines.len;
    if (frame->case_name && !self->has_cases)
        return pt_fail(PT_ERROR_USAGE,
                       "only some runs are of a benchmark's cases: leave out --wide");
    for (size_t i = wide->names.list.len; i < PT_COUNT(leading); i++)
        PT_TRY(wide_reserve(wide, leading[i]));
    if (self->has_cases && wide->names.list.len == PT_COUNT(leading))
        PT_TRY(wide_reserve(wide, "case"));
    PT_TRY(wide_take(wide, frame, is_present));
    if (!self->started) {
        add_line(&self->held, frame, self, wide->columns.len);
        PT_TRY(pt_vec_push(&self->lines, (struct held_line){self->held.len, wide->columns.len}));
        return self->held.len > MOST_HELD_BYTES ? start(self) : NULL;
    }
    for (; self->seen < wide->columns.len; self->seen++)
        pt_warn(self->log,
                "%s comes after the header was written, and is left out; it is shown "
                "without --wide",
                wide->columns.at[self->seen].name);
    add_line(&self->out->buf, frame, self, self->shown);
    pt_buf_byte(&self->out->buf, '\n');
    return NULL;
}

static struct pt_error *release(struct view *view)
{
    return start((struct wide_view *)view);
}

static struct pt_error *finish(struct view *view, const struct pt_health *health)
{
    (void)health;
    return release(view);
}

static void deinit(struct view *view)
{
    struct wide_view *self = (struct wide_view *)view;
    wide_deinit(&self->wide);
    pt_buf_deinit(&self->held);
    pt_vec_deinit(&self->lines);
}

struct pt_error *view_wide_create(const struct view_setup *setup, struct view **view)
{
    const struct wide_view self = {
        {add_frame, finish, deinit, .release = release}, setup->out, setup->log};
    return view_create(&self, sizeof self, view);
}
