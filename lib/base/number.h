/*
 * Formats numbers as text. Reports can hold millions of them, so the common cases avoid printf.
 * Each pt_print function writes a NUL-terminated string and returns its end.
 */
#pragma once

#include "lib/base/error.h"

/* Enough for any of these, with a NUL. */
#define PT_NUMBER_BYTES 80
#define PT_MOST_DECIMALS 18

/* digits / 10^decimals, exactly, without trailing zeros. */
char *pt_print_fixed(char *out, pt_u128 digits, unsigned decimals);
/* A finite number, with the digits that it takes to read it back. */
char *pt_print_real(char *out, double value);
/* For people: `decimals` places, thousands grouped by commas. */
char *pt_print_grouped(char *out, long double value, unsigned decimals);
uint64_t pt_power_of_ten(unsigned exponent);
