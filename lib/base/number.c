#include "lib/base/number.h"

#include <endian.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

uint64_t pt_power_of_ten(unsigned exponent)
{
    static const uint64_t powers[] = {1,    1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,
                                      1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19};
    return powers[PT_MIN(exponent, PT_COUNT(powers) - 1)];
}

/* Eight digits, the first in the lowest byte, by halving every part of a word at once. */
static uint64_t eight_digits(uint64_t value)
{
    uint64_t fours = value / 10000 | value % 10000 << 32;
    uint64_t high = fours * 10486 >> 20 & 0x7f0000007f, twos = high | (fours - 100 * high) << 16;
    high = twos * 103 >> 10 & 0xf000f000f000f;
    return high | (twos - 10 * high) << 8;
}

static char *put_digits(char *out, uint64_t digits, unsigned skip)
{
    uint64_t text = htole64((digits | 0x3030303030303030) >> 8 * skip);
    memcpy(out, &text, 8);
    return out + 8 - skip;
}

static char *print_whole(char *out, pt_u128 value)
{
    enum {
        EIGHT = 100000000
    };
    uint32_t parts[5];
    size_t count = 0;
    for (; value >> 64; value /= EIGHT)
        parts[count++] = (uint32_t)(value % EIGHT);
    uint64_t rest = (uint64_t)value;
    for (; rest >= EIGHT; rest /= EIGHT)
        parts[count++] = (uint32_t)(rest % EIGHT);
    uint64_t first = eight_digits(rest);
    out = put_digits(out, first, (unsigned)__builtin_ctzll(first | 1ULL << 56) / 8);
    while (count)
        out = put_digits(out, eight_digits(parts[--count]), 0);
    return out;
}

char *pt_print_fixed(char *out, pt_u128 digits, unsigned decimals)
{
    char *end = print_whole(out, digits);
    for (; decimals && end > out && end[-1] == '0'; decimals--)
        end -= digits != 0;
    size_t size = (size_t)(end - out);
    if (decimals) {
        size_t fraction = PT_MIN(size, decimals),
               added = 1 + (size > decimals ? 0 : 1 + decimals - size);
        memmove(end - fraction + added, end - fraction, fraction);
        memset(end - fraction, '0', added);
        end += added;
        *(end - decimals - 1) = '.';
    }
    *end = '\0';
    return end;
}

/* A report can hold millions of these, and in this range 128 bits find the shortest exactly. */
static char *print_ordinary(char *out, double value)
{
    int exponent;
    pt_u128 twice = (uint64_t)(frexp(value, &exponent) * 0x1p54);
    unsigned decimals = (unsigned)(17 - (int)floor(exponent * 0.30103)),
             shift = (unsigned)(54 - exponent);
    pt_u128 unit =
                (pt_u128)pt_power_of_ten(decimals / 2) * pt_power_of_ten(decimals - decimals / 2),
            exact = twice * unit;
    /* Whatever lies between these reads back as `value`. Below a power of two the step is half. */
    uint64_t low = (uint64_t)((exact - (twice == 1ULL << 53 ? unit / 2 : unit)) >> shift) + 1;
    uint64_t high = (uint64_t)((exact + unit - 1) >> shift),
             twofold = (uint64_t)(exact >> (shift - 1));
    for (; decimals && (low + 9) / 10 <= high / 10; decimals--) {
        low = (low + 9) / 10;
        high /= 10;
        twofold /= 10;
    }
    return pt_print_fixed(out, PT_MAX(low, PT_MIN((twofold + 1) / 2, high)), decimals);
}

char *pt_print_real(char *out, double value)
{
    if (value < 0)
        *out++ = '-';
    value = fabs(value);
    if (value >= 1e-4 && value < 1e15)
        return print_ordinary(out, value);
    if (value == 0)
        return pt_print_fixed(out, 0, 0);
    for (int digits = 15;; digits++) {
        int size = snprintf(out, PT_NUMBER_BYTES - 1, "%.*g", digits, value);
        if (digits == 17 || strtod(out, NULL) == value)
            return out + size;
    }
}

/* As printf's %.*f, which rounds a tie to even, but exactly in integers. False out of range. */
static bool print_rounded(char *out, long double value, unsigned decimals)
{
    double near = (double)value;
    if (!(near >= 0x1p-10 && near < 0x1p40 && near == value) || decimals > 6)
        return false;
    int exponent;
    pt_u128 scaled =
        (pt_u128)(uint64_t)(frexp(near, &exponent) * 0x1p53) * pt_power_of_ten(decimals);
    unsigned shift = (unsigned)(53 - exponent);
    uint64_t odd = (uint64_t)(scaled >> shift) & 1, unit = pt_power_of_ten(decimals);
    uint64_t digits = (uint64_t)((scaled + (1ULL << (shift - 1)) - 1 + odd) >> shift);
    char *point = print_whole(out, digits / unit);
    *print_whole(point, unit + digits % unit) = '\0';
    *point = decimals ? '.' : '\0';
    return true;
}

char *pt_print_grouped(char *out, long double value, unsigned decimals)
{
    if (!(fabsl(value) < 1e30L))
        return out + snprintf(out, PT_NUMBER_BYTES, "%.3Le", value);
    char plain[PT_NUMBER_BYTES];
    /* Most values are counts, which printf is slow to round. */
    if (!decimals && value >= 1 && value < 0x1p63L && (long double)(int64_t)value == value)
        pt_print_fixed(plain, (uint64_t)value, 0);
    else if (!print_rounded(plain, value, decimals))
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
