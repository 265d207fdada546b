/*
 * Typed rows, written as text, CSV, JSON, Markdown or a plain HTML table. The caller names the
 * columns and gives values, and all formats stream.
 */
#pragma once

#include "report/base/value.h"
#include "report/render/grid.h"

struct table {
    struct out *out;
    enum out_format format;
    const char *const *columns;
    size_t count;
    uint64_t rows;
    /* Set it before a row to promise that its first cells, but not all, are those of the last. */
    size_t same;
    /* Optional: later cells, `first` to `last`, that are the same whenever `same` is not 0. */
    struct {
        size_t first, last;
        struct pt_buf text;
    } repeated;
    size_t name_bytes, starts[GRID_MOST_COLUMNS];
    struct pt_buf held; /* CSV and JSON: the last row */
    /* Text and Markdown hold their first rows back, to measure the columns. */
    struct grid grid;
    struct grid_column aligned[GRID_MOST_COLUMNS];
};

/*
 * `schema` names the kind of rows in JSON, such as "perftape.report/1". All is borrowed, and the
 * table must not move.
 */
void table_begin(struct table *table, struct out *out, enum out_format format, const char *schema,
                 const char *const *columns, size_t count);
struct pt_error *table_row(struct table *table, const struct value *values);
/* For CSV that has no fixed columns: appends a cell, after a comma unless its `column` is 0. */
void table_csv_cell(struct pt_buf *buf, size_t column, struct value value);
/* JSON only: ends the rows, and opens another list beside them, whose items the caller appends. */
void table_begin_list(struct table *table, const char *key);
/* Puts out the rows that are held back to find the columns' widths. Later ones go straight out. */
struct pt_error *table_release(struct table *table);
/* Finishes the table unless there was an `error`, frees it, and returns the first error. */
struct pt_error *table_end(struct table *table, struct pt_error *error);
/* Frees it without finishing it. */
void table_deinit(struct table *table);
