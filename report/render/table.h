/* Typed rows, written as text, CSV, JSON, Markdown or a plain HTML table. All of them stream. */
#pragma once

#include "lib/base/buf.h"
#include "lib/model/frame.h"
#include "report/render/out.h"

/* Zeroed, it is an empty cell. */
struct value {
    enum {
        VALUE_EMPTY,
        VALUE_TEXT,
        VALUE_FIXED,
        VALUE_REAL
    } kind;
    unsigned decimals;
    union {
        const char *text;
        pt_u128 digits;
        double real;
    };
};

/* NULL and "" are empty. */
static inline struct value value_text(const char *text)
{
    return (struct value){text && *text ? VALUE_TEXT : VALUE_EMPTY, .text = text};
}

/* Exactly digits / 10^decimals. */
static inline struct value value_fixed(pt_u128 digits, unsigned decimals)
{
    return (struct value){VALUE_FIXED, decimals, .digits = digits};
}

static inline struct value value_count(pt_u128 count)
{
    return value_fixed(count, 0);
}

/* NaN and the infinities are empty. */
static inline struct value value_real(double real)
{
    return (struct value){__builtin_isfinite(real) ? VALUE_REAL : VALUE_EMPTY, .real = real};
}

static inline struct value value_of_cell(const struct pt_cell *cell)
{
    if (!pt_cell_has_value(cell))
        return (struct value){0};
    return cell->exact ? value_fixed(cell->count, cell->decimals) : value_real(cell->value);
}

/* A number for people, with grouped digits; `text` needs PT_NUMBER_BYTES. Returns the text. */
const char *value_for_people(const struct value *value, char *text);

enum {
    TABLE_MOST_COLUMNS = 64
};

struct table {
    struct out *out;
    enum out_format format;
    const char *const *columns;
    size_t count;
    uint64_t rows;
    /* Set it before a row to promise that its first cells, but not all, are those of the last. */
    size_t same;
    size_t name_bytes, starts[TABLE_MOST_COLUMNS];
    /* Text holds its first rows back, to measure the columns; CSV and JSON hold their last. */
    struct pt_buf held;
    bool aligned, numeric[TABLE_MOST_COLUMNS];
    int widths[TABLE_MOST_COLUMNS];
};

/* `schema` names the kind of rows in JSON, such as "perftape.report/1". All is borrowed. */
void table_begin(struct table *table, struct out *out, enum out_format format, const char *schema,
                 const char *const *columns, size_t count);
struct pt_error *table_row(struct table *table, const struct value *values);
/* Call it even after a failure. */
void table_end(struct table *table);
/* Puts out the rows that are held back to find the columns' widths. Later ones go straight out. */
void table_release(struct table *table);
