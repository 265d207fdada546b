/*
 * Aligned columns for people, as text or Markdown. Cells are held until they are written, so that
 * each column is as wide as its content. A column that stays empty is left out.
 */
#pragma once

#include "report/render/out.h"

enum {
    GRID_MOST_COLUMNS = 64
};

struct grid_column {
    const char *title;
    bool right; /* aligned to the right */
};

/* Set the first four members and zero the rest. Running out of memory shows when it is written. */
struct grid {
    const struct grid_column *columns;
    size_t count;
    int indent;
    bool is_data; /* columns that stay empty are kept, and so are a cell's leading spaces */

    struct pt_buf cells; /* those not yet written: for each its style, its text and a NUL */
    size_t next;         /* the column of the next cell */
    int widths[GRID_MOST_COLUMNS];
    bool started; /* the titles are written, so the widths stay as they are */
};

/* Each fills the next cell, row by row. */
void grid_printf(struct grid *grid, enum out_style style, const char *format, ...) PT_PRINTF(3);
void grid_text(struct grid *grid, enum out_style style, const char *text);
/* Takes the text, and leaves `buf` zeroed. */
void grid_buf(struct grid *grid, enum out_style style, struct pt_buf *buf);
void grid_count(struct grid *grid, uint64_t count);
/* Writes the whole rows so far, after the titles if they are the first. More can follow. */
struct pt_error *grid_flush(struct grid *grid, struct out *out, enum out_format format);
/* Writes the rest and frees the grid. One without cells writes nothing. */
struct pt_error *grid_write(struct grid *grid, struct out *out, enum out_format format);

/* A line of text around a grid; in Markdown, a paragraph. */
void grid_say(struct out *out, enum out_format format, enum out_style style, const char *text, ...)
    PT_PRINTF(4);
/* The empty line between two parts. */
void grid_gap(struct out *out, enum out_format format);
