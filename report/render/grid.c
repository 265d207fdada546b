#include "report/render/grid.h"

#include "lib/base/number.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum {
    WIDEST_COLUMN = 60 /* a longer cell pushes its own row out, not all of them */
};

void grid_text(struct grid *grid, enum out_style style, const char *text)
{
    struct pt_error *error = pt_arena_keep(&grid->arena, &text);
    if (!error)
        error = pt_vec_push(&grid->cells, (struct grid_cell){text, style});
    grid->failed |= error != NULL;
    pt_error_destroy(error);
}

void grid_printf(struct grid *grid, enum out_style style, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) < 0) {
        grid->failed = true;
    } else {
        grid_text(grid, style, text);
        free(text);
    }
    va_end(arguments);
}

void grid_buf(struct grid *grid, enum out_style style, struct pt_buf *buf)
{
    grid_text(grid, style, pt_buf_text(buf));
    grid->failed |= buf->failed;
    pt_buf_deinit(buf);
    *buf = (struct pt_buf){0};
}

void grid_count(struct grid *grid, uint64_t count)
{
    char text[PT_NUMBER_BYTES];
    pt_print_grouped(text, count, 0);
    grid_text(grid, OUT_PLAIN, text);
}

/* 0 if the column has no content. */
static int width_of(const struct grid *grid, size_t column)
{
    size_t width = 0;
    for (size_t i = column; i < grid->cells.len; i += grid->count) {
        const char *text = grid->cells.at[i].text;
        width = PT_MAX(width, pt_text_width(text, strlen(text)));
    }
    return width ? (int)PT_MIN(PT_MAX(width, strlen(grid->columns[column].title)), WIDEST_COLUMN)
                 : 0;
}

static void add_markdown(struct out *out, struct grid_cell cell)
{
    const char *mark = cell.style == OUT_PLAIN || cell.style == OUT_DIM || !*cell.text ? "" : "**";
    pt_buf_puts(&out->buf, mark);
    pt_escape(&out->buf, cell.text + strspn(cell.text, " "), PT_ESCAPE_MARKDOWN);
    pt_buf_puts(&out->buf, mark);
}

/* Without `cells`, the titles. */
static void write_row(const struct grid *grid, const int *widths, const struct grid_cell *cells,
                      struct out *out, bool markdown)
{
    pt_buf_repeat(&out->buf, markdown ? '|' : ' ', markdown ? 1 : (size_t)grid->indent);
    for (size_t i = 0; i < grid->count; i++) {
        struct grid_cell cell = {grid->columns[i].title, OUT_DIM};
        if (cells)
            cell = cells[i];
        if (widths[i] && markdown) {
            pt_buf_byte(&out->buf, ' ');
            add_markdown(out, cell);
            pt_buf_puts(&out->buf, " |");
        } else if (widths[i]) {
            out_text(out, cell.text, grid->columns[i].right ? widths[i] : -widths[i], cell.style);
            pt_buf_puts(&out->buf, "  ");
        }
    }
    out_end_line(out);
}

static struct pt_error *write_rows(const struct grid *grid, int *widths, struct out *out,
                                   bool markdown)
{
    bool titled = markdown;
    for (size_t i = 0; i < grid->count; i++) {
        widths[i] = width_of(grid, i);
        titled |= *grid->columns[i].title != '\0';
    }
    if (titled)
        write_row(grid, widths, NULL, out, markdown);
    for (size_t i = 0; markdown && i < grid->count; i++)
        if (widths[i])
            pt_buf_puts(&out->buf, grid->columns[i].right ? "|---:" : "|---");
    pt_buf_puts(&out->buf, markdown ? "|\n" : "");
    for (size_t i = 0; i + grid->count <= grid->cells.len; i += grid->count) {
        write_row(grid, widths, grid->cells.at + i, out, markdown);
        PT_TRY(out_drain(out));
    }
    pt_buf_puts(&out->buf, markdown ? "\n" : "");
    return NULL;
}

struct pt_error *grid_write(struct grid *grid, struct out *out, enum out_format format)
{
    pt_ints widths = {0};
    struct pt_error *error = grid->failed ? pt_fail_memory() : pt_vec_resize(&widths, grid->count);
    if (!error && grid->cells.len)
        error = write_rows(grid, widths.at, out, format == OUT_MARKDOWN);
    pt_vec_deinit(&widths);
    pt_vec_deinit(&grid->cells);
    pt_arena_deinit(&grid->arena);
    return error;
}

void grid_say(struct out *out, enum out_format format, enum out_style style, const char *text, ...)
{
    char *line;
    va_list arguments;
    va_start(arguments, text);
    int size = vasprintf(&line, text, arguments);
    va_end(arguments);
    if (size < 0) {
        out->buf.failed = true;
        return;
    }
    if (format == OUT_MARKDOWN)
        add_markdown(out, (struct grid_cell){line, style});
    else
        out_text(out, line, 0, style);
    pt_buf_puts(&out->buf, format == OUT_MARKDOWN ? "\n\n" : "\n");
    free(line);
}

void grid_gap(struct out *out, enum out_format format)
{
    pt_buf_puts(&out->buf, format == OUT_MARKDOWN ? "" : "\n");
}
