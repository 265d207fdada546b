#include "report/render/wide.h"

#include "lib/base/number.h"
#include "report/base/unit.h"
#include "report/base/value.h"

#include <math.h>

enum {
    NARROWEST = 9
};

/* After a value in text. One that was not counted has only its mark. */
static const struct {
    const char *mark, *meaning;
} marks[PT_NOT_SUPPORTED] = {
    [PT_MEASURED] = {" "},           [PT_SCALED] = {"~", "scaled"},           [PT_IDLE] = {" "},
    [PT_PARTIAL] = {"*", "partial"}, [PT_NOT_COUNTED] = {"?", "not counted"},
};

void wide_deinit(struct wide *wide)
{
    pt_vec_deinit(&wide->columns);
    pt_keys_deinit(&wide->ids);
    pt_keys_deinit(&wide->names);
    pt_vec_deinit(&wide->repeats);
    pt_arena_deinit(&wide->arena);
}

struct pt_error *wide_reserve(struct wide *wide, const char *name)
{
    return pt_keys_intern(&wide->names, &name, &(uint32_t){0});
}

static struct pt_error *add_column(struct wide *wide, const struct pt_frame_row *row)
{
    struct wide_column column = {row->name, row->unit, row->metric != NULL};
    uint32_t plain = pt_keys_find(&wide->names, row->name, strlen(row->name));
    PT_TRY(pt_vec_resize(&wide->repeats, wide->names.list.len));
    while (pt_keys_find(&wide->names, column.name, strlen(column.name)) != PT_NONE) {
        unsigned repeat = 2 + wide->repeats.at[plain]++;
        if (!(column.name = pt_arena_printf(&wide->arena, "%s#%u", row->name, repeat)))
            return pt_fail_memory();
    }
    PT_TRY(pt_keys_intern(&wide->names, &column.name, &(uint32_t){0}));
    if (row->metric)
        column.unit = unit_of_metric(row->name, row->unit);
    PT_TRY(pt_arena_keep(&wide->arena, &column.unit));
    PT_TRY(pt_vec_push(&wide->columns, column));
    return pt_keys_add(&wide->ids, &row->id, sizeof row->id, &(uint32_t){0});
}

struct pt_error *wide_take(struct wide *wide, const struct pt_frame *frame,
                           bool (*wants)(const struct pt_frame_row *row))
{
    PT_EACH (column, &wide->columns)
        column->cell = NULL;
    PT_EACH (row, &frame->rows) {
        uint32_t number = pt_keys_find(&wide->ids, &row->id, sizeof row->id);
        if (number == PT_NONE && wants(row)) {
            number = (uint32_t)wide->columns.len;
            PT_TRY(add_column(wide, row));
        }
        if (number != PT_NONE && row->cell->present)
            wide->columns.at[number].cell = row->cell;
    }
    return NULL;
}

static const char *print_cell(const struct wide_column *column, char *text)
{
    const struct pt_cell *cell = column->cell;
    if (!cell || !pt_cell_has_value(cell))
        return "";
    const struct value value = value_of_cell(cell);
    /* The same decimals all the way down, except where they would hide a small value. */
    bool is_whole =
        !*column->unit || (cell->exact && !cell->decimals && !strcmp(column->unit, "bytes"));
    if ((!column->is_metric && is_whole) || (cell->value != 0 && fabs(cell->value) < 0.01))
        return value_for_people(&value, text);
    pt_print_grouped(text, cell->value, column->is_metric ? 3 : 2);
    return text;
}

static int width_of(const char *text)
{
    return (int)pt_text_width(text, strlen(text));
}

bool wide_measure(struct wide *wide)
{
    bool changed = false;
    PT_EACH (column, &wide->columns) {
        char text[PT_NUMBER_BYTES];
        int needed = (int)strlen(print_cell(column, text));
        if (column->width && needed <= column->width)
            continue;
        int titles = PT_MAX(width_of(column->name), width_of(column->unit));
        /* With room to grow, so that this is rare. */
        column->width = PT_MAX(PT_MAX(needed + 2, NARROWEST), titles);
        changed = true;
    }
    return changed;
}

int wide_title_lines(const struct wide *wide)
{
    PT_EACH (column, &wide->columns)
        if (*column->unit)
            return 2;
    return 1;
}

void wide_add_titles(const struct wide *wide, struct out *out, bool units)
{
    PT_EACH (column, &wide->columns) {
        out_text(out, units ? column->unit : column->name, 1 + column->width, OUT_DIM);
        pt_buf_byte(&out->buf, ' ');
    }
}

void wide_add_cells(struct wide *wide, struct out *out)
{
    PT_EACH (column, &wide->columns) {
        char text[PT_NUMBER_BYTES];
        const struct pt_cell *cell = column->cell;
        enum pt_status status =
            cell && cell->status < PT_NOT_SUPPORTED ? cell->status : PT_MEASURED;
        out_text(out, print_cell(column, text), 1 + column->width,
                 cell && cell->flagged ? OUT_RED : OUT_PLAIN);
        out_text(out, marks[status].mark, 0, marks[status].meaning ? OUT_YELLOW : OUT_PLAIN);
        wide->marks[status] = true;
    }
}

void wide_add_legend(const struct wide *wide, struct out *out)
{
    bool any = false;
    for (size_t status = 0; status < PT_COUNT(marks); status++) {
        if (!wide->marks[status] || !marks[status].meaning)
            continue;
        pt_buf_printf(&out->buf, "%s %s %s", any ? "  " : "\n", marks[status].mark,
                      marks[status].meaning);
        any = true;
    }
    pt_buf_puts(&out->buf, any ? "\n" : "");
}
