#include "report/render/grid.h"

#include "lib/base/number.h"

#include <string.h>

enum {
    WIDEST_COLUMN = 60 /* a longer cell pushes its own row out, not all of them */
};

void grid_text(struct grid *grid, enum out_style style, const char *text)
{
    text = text ? text : "";
    size_t size = strlen(text);
    pt_buf_byte(&grid->cells, style);
    pt_buf_add(&grid->cells, text, size + 1);
    int *width = &grid->widths[grid->next];
    if (!grid->started)
        *width = PT_MAX(*width, (int)PT_MIN(pt_text_width(text, size), WIDEST_COLUMN));
    grid->next = grid->next + 1 < grid->count ? grid->next + 1 : 0;
}

void grid_printf(struct grid *grid, enum out_style style, const char *format, ...)
{
    struct pt_buf text = {0};
    va_list arguments;
    va_start(arguments, format);
    pt_buf_vprintf(&text, format, arguments);
    va_end(arguments);
    grid_buf(grid, style, &text);
}

void grid_buf(struct grid *grid, enum out_style style, struct pt_buf *buf)
{
    grid_text(grid, style, pt_buf_text(buf));
    grid->cells.failed |= buf->failed;
    pt_buf_deinit(buf);
    *buf = (struct pt_buf){0};
}

void grid_count(struct grid *grid, uint64_t count)
{
    char text[PT_NUMBER_BYTES];
    pt_print_grouped(text, count, 0);
    grid_text(grid, OUT_PLAIN, text);
}

static void add_markdown(struct out *out, enum out_style style, const char *text)
{
    const char *mark = style == OUT_PLAIN || style == OUT_DIM || !*text ? "" : "**";
    pt_buf_puts(&out->buf, mark);
    pt_escape(&out->buf, text, PT_ESCAPE_MARKDOWN);
    pt_buf_puts(&out->buf, mark);
}

static void write_cell(const struct grid *grid, size_t column, enum out_style style,
                       const char *text, struct out *out, bool markdown)
{
    int width = grid->widths[column];
    if (!column)
        pt_buf_repeat(&out->buf, markdown ? '|' : ' ', markdown ? 1 : (size_t)grid->indent);
    if (width && markdown) {
        pt_buf_byte(&out->buf, ' ');
        add_markdown(out, style, grid->is_data ? text : text + strspn(text, " "));
        pt_buf_add(&out->buf, " |", 2);
    } else if (width) {
        out_text(out, text, grid->columns[column].right ? width : -width, style);
        pt_buf_add(&out->buf, "  ", 2);
    }
    if (column + 1 == grid->count)
        out_end_line(out);
}

static void write_titles(struct grid *grid, struct out *out, bool markdown)
{
    bool titled = markdown;
    for (size_t i = 0; i < grid->count; i++) {
        if (grid->widths[i] || grid->is_data)
            grid->widths[i] = PT_MAX(grid->widths[i], (int)strlen(grid->columns[i].title));
        titled |= *grid->columns[i].title != '\0';
    }
    enum out_style style = grid->is_data && !markdown ? OUT_BOLD : OUT_DIM;
    for (size_t i = 0; titled && i < grid->count; i++)
        write_cell(grid, i, style, grid->columns[i].title, out, markdown);
    for (size_t i = 0; markdown && i < grid->count; i++)
        if (grid->widths[i])
            pt_buf_puts(&out->buf, grid->columns[i].right ? "|---:" : "|---");
    pt_buf_puts(&out->buf, markdown ? "|\n" : "");
}

struct pt_error *grid_flush(struct grid *grid, struct out *out, enum out_format format)
{
    PT_TRY(pt_buf_check(&grid->cells));
    if (!grid->started)
        write_titles(grid, out, format == OUT_MARKDOWN);
    grid->started = true;
    size_t size = grid->cells.len;
    grid->cells.len = 0;
    for (size_t at = 0; at < size;) {
        for (size_t i = 0; i < grid->count && at < size; i++) {
            const char *cell = grid->cells.at + at;
            write_cell(grid, i, (enum out_style)cell[0], cell + 1, out, format == OUT_MARKDOWN);
            at += strlen(cell + 1) + 2;
        }
        PT_TRY(out_drain(out));
    }
    return NULL;
}

struct pt_error *grid_write(struct grid *grid, struct out *out, enum out_format format)
{
    bool any = grid->cells.len || grid->cells.failed;
    struct pt_error *error = any ? grid_flush(grid, out, format) : NULL;
    pt_buf_puts(&out->buf, any && format == OUT_MARKDOWN ? "\n" : "");
    pt_buf_deinit(&grid->cells);
    return error;
}

void grid_say(struct out *out, enum out_format format, enum out_style style, const char *text, ...)
{
    struct pt_buf buf = {0};
    va_list arguments;
    va_start(arguments, text);
    pt_buf_vprintf(&buf, text, arguments);
    va_end(arguments);
    const char *line = pt_buf_text(&buf);
    out->buf.failed |= buf.failed;
    if (format == OUT_MARKDOWN)
        add_markdown(out, style, line + strspn(line, " "));
    else
        out_text(out, line, 0, style);
    pt_buf_puts(&out->buf, format == OUT_MARKDOWN ? "\n\n" : "\n");
    pt_buf_deinit(&buf);
}

void grid_gap(struct out *out, enum out_format format)
{
    pt_buf_puts(&out->buf, format == OUT_MARKDOWN ? "" : "\n");
}
