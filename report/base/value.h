/*
 * A cell of a result: empty, a text, or a number. Counts stay exact, as digits and a number of
 * decimals, until a renderer prints them.
 */
#pragma once

#include "lib/base/number.h"
#include "lib/model/frame.h"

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

/* A number in full, for programs; `text` needs PT_NUMBER_BYTES. Returns its end. */
static inline char *value_print(const struct value *value, char *text)
{
    return value->kind == VALUE_FIXED ? pt_print_fixed(text, value->digits, value->decimals)
                                      : pt_print_real(text, value->real);
}

/* A number for people, with grouped digits; `text` needs PT_NUMBER_BYTES. Returns the text. */
const char *value_for_people(const struct value *value, char *text);
