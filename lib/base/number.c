#include "lib/base/number.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

uint64_t pt_power_of_ten(unsigned exponent)
{
    uint64_t power = 1;
    while (exponent--)
        power *= 10;
    return power;
}

char *pt_print_fixed(char *out, pt_u128 digits, unsigned decimals)
{
    char text[48], *end = text + sizeof text, *at = end;
    for (; digits >> 64; digits /= 10)
        *--at = (char)('0' + digits % 10);
    for (uint64_t rest = (uint64_t)digits; rest || end - at <= decimals; rest /= 10)
        *--at = (char)('0' + rest % 10);
    out = mempcpy(out, at, (size_t)(end - decimals - at));
    for (at = end - decimals; end > at && end[-1] == '0';)
        end--;
    if (end > at) {
        *out++ = '.';
        out = mempcpy(out, at, (size_t)(end - at));
    }
    *out = '\0';
    return out;
}

char *pt_print_real(char *out, double value)
{
    for (int digits = 15;; digits++) {
        int size = snprintf(out, PT_NUMBER_BYTES, "%.*g", digits, value);
        if (digits == 17 || strtod(out, NULL) == value)
            return out + size;
    }
}

char *pt_print_grouped(char *out, long double value, unsigned decimals)
{
    if (!(fabsl(value) < 1e30L))
        return out + snprintf(out, PT_NUMBER_BYTES, "%.3Le", value);
    char plain[PT_NUMBER_BYTES];
    snprintf(plain, sizeof plain, "%.*Lf", (int)PT_MIN(decimals, PT_MOST_DECIMALS), value);
    const char *at = plain;
    if (*at == '-')
        *out++ = *at++;
    for (size_t left = strspn(at, "0123456789"); left; left--) {
        *out++ = *at++;
        if (left > 1 && left % 3 == 1)
            *out++ = ',';
    }
    return stpcpy(out, at);
}
