/* Numbers as text, the same in every locale. Each function returns the end of what it wrote. */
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
