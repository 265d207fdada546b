/* A small table for people, as text or Markdown. Columns that stay empty are left out. */
#pragma once

#include "lib/base/arena.h"
#include "lib/base/buf.h"
#include "lib/base/vec.h"
#include "report/render/out.h"

struct grid_column {
    const char *title;
    bool right; /* aligned to the right */
};

struct grid_cell {
    const char *text;
    enum out_style style;
};

/* Set the first three members and zero the rest. Running out of memory shows in grid_write. */
struct grid {
    const struct grid_column *columns;
    size_t count;
    int indent;
    PT_VEC(struct grid_cell) cells;
    struct pt_arena arena;
    bool failed;
};

/* Each fills the next cell, row by row. */
void grid_printf(struct grid *grid, enum out_style style, const char *format, ...) PT_PRINTF(3);
void grid_text(struct grid *grid, enum out_style style, const char *text);
/* Takes the text, and leaves `buf` zeroed. */
void grid_buf(struct grid *grid, enum out_style style, struct pt_buf *buf);
void grid_count(struct grid *grid, uint64_t count);
/* Writes the grid and frees its cells. */
struct pt_error *grid_write(struct grid *grid, struct out *out, enum out_format format);

/* A line of text around a grid; in Markdown, a paragraph. */
void grid_say(struct out *out, enum out_format format, enum out_style style, const char *text, ...)
    PT_PRINTF(4);
/* The empty line between two parts. */
void grid_gap(struct out *out, enum out_format format);
