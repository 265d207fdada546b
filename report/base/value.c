#include "report/base/value.h"

#include "lib/base/number.h"

#include <math.h>
#include <stdio.h>

const char *value_for_people(const struct value *value, char *text)
{
    if (value->kind == VALUE_EMPTY || value->kind == VALUE_TEXT)
        return value->kind == VALUE_TEXT ? value->text : "";
    long double number = value->real;
    if (value->kind == VALUE_FIXED)
        number = (long double)value->digits / pt_power_of_ten(value->decimals);
    long double size = fabsl(number);
    unsigned decimals = size == floorl(size) ? 0 : size >= 100 ? 2 : size >= 0.01L ? 3 : 6;
    if (decimals && size < 1e-5L)
        snprintf(text, PT_NUMBER_BYTES, "%.2Le", number);
    else
        pt_print_grouped(text, number, decimals);
    return text;
}
