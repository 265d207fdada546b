#include "format/perfstat/number.h"

enum {
    MOST_RUNS = 12
};

static const uint32_t powers[PT_STAT_MOST_PLACES + 1] = {
    1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000, 1000000000};

/* Digits, and the separator before them. */
struct run {
    char separator;
    struct span digits;
};

static bool append_digits(uint64_t *value, struct span digits)
{
    uint64_t sum = *value;
    for (const char *at = digits.at; at < digits.end; at++)
        if (__builtin_mul_overflow(sum, 10, &sum) || __builtin_add_overflow(sum, *at - '0', &sum))
            return false;
    *value = sum;
    return true;
}

static void set_fraction(struct pt_stat_number *number, struct span digits)
{
    number->places = (uint8_t)PT_MIN(span_size(digits), PT_STAT_MOST_PLACES);
    uint32_t value = 0;
    for (unsigned i = 0; i < number->places; i++)
        value = value * 10 + (uint32_t)(digits.at[i] - '0');
    number->billionths = value * powers[PT_STAT_MOST_PLACES - number->places];
}

/* Every kind of space comes back as ' ', and of apostrophe as '\''. */
static char take_separator(struct span *text)
{
    static const struct {
        const char *bytes;
        char kind;
    } wide[] = {{"\u202f", ' '},  {"\u2009", ' '},  {"\xa0", ' '},
                {"\u2019", '\''}, {"\u066c", '\''}, {"\u066b", '.'}};
    char c = span_first(*text);
    if (c == '.' || c == ',' || c == '\'' || c == ' ') {
        text->at++;
        return c;
    }
    for (size_t i = 0; c & 0x80 && i < PT_COUNT(wide); i++)
        if (span_take(text, wide[i].bytes))
            return wide[i].kind;
    return 0;
}

static size_t take_runs(struct span *text, struct run *runs)
{
    size_t count = 1;
    runs[0] = (struct run){0, span_take_digits(text)};
    while (count < MOST_RUNS) {
        struct span rest = *text;
        struct run run = {.separator = take_separator(&rest)};
        run.digits = span_take_digits(&rest);
        if (!run.separator || span_empty(run.digits))
            break;
        /* A plain space also ends a column. */
        if (*text->at == ' ' && (span_size(run.digits) != 3 || is_letter(span_first(rest)) ||
                                 (count > 1 && runs[count - 1].separator != ' ')))
            break;
        runs[count++] = run;
        *text = rest;
    }
    return count;
}

/* In threes, or the Indian way: twos and then a three. */
static bool well_grouped(const struct run *runs, size_t count)
{
    size_t middle = span_size(runs[1].digits);
    for (size_t i = 1; i < count; i++)
        if (runs[i].separator != runs[1].separator ||
            span_size(runs[i].digits) != (i + 1 < count ? middle : 3))
            return false;
    return (middle == 2 || middle == 3) && span_size(runs[0].digits) <= middle;
}

bool pt_stat_take_number(struct span *text, struct pt_stat_number *number)
{
    if (!is_digit(span_first(*text)))
        return false;
    struct span rest = *text;
    struct run runs[MOST_RUNS];
    size_t count = take_runs(&rest, runs);
    const struct run *last = &runs[count - 1];
    *number = (struct pt_stat_number){0};
    if ((last->separator == '.' || last->separator == ',') &&
        (count == 2 || last->separator != runs[1].separator)) {
        set_fraction(number, last->digits);
        number->mark = last->separator;
        number->lone = --count == 1;
        number->ambiguous = number->lone && number->places == 3 && span_size(runs[0].digits) <= 3 &&
                            *text->at != '0';
    } else if (last->separator == '.' || last->separator == ',') {
        number->mark = last->separator == '.' ? ',' : '.';
    }
    if (count > 1 && !well_grouped(runs, count))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!append_digits(&number->whole, runs[i].digits))
            return false;
    *text = rest;
    return true;
}

bool pt_stat_number(struct span text, struct pt_stat_number *number)
{
    return pt_stat_take_number(&text, number) && span_empty(text);
}

bool pt_stat_exponential(struct span text, struct pt_stat_number *number, bool *exact)
{
    struct span first = span_take_digits(&text), rest = {text.at, text.at};
    if (span_take(&text, ".") || span_take(&text, ","))
        rest = span_take_digits(&text);
    uint64_t exponent = 0;
    if (span_size(first) != 1 || !span_take(&text, "E+") || !span_is_digits(text) ||
        !append_digits(&exponent, text) || exponent > 19)
        return false;
    *exact = exponent <= span_size(rest);
    struct span whole = {rest.at, *exact ? rest.at + exponent : rest.end};
    *number = (struct pt_stat_number){0};
    while (rest.end > whole.end && span_last(rest) == '0')
        rest.end--;
    set_fraction(number, (struct span){whole.end, rest.end});
    bool fits = append_digits(&number->whole, first) && append_digits(&number->whole, whole);
    for (; fits && exponent > span_size(whole); exponent--)
        fits = append_digits(&number->whole, span_of("0"));
    return fits;
}

bool pt_stat_join_number(struct span whole, struct span fraction, struct pt_stat_number *number)
{
    if (!span_is_digits(whole) || !span_is_digits(fraction))
        return false;
    *number = (struct pt_stat_number){.mark = ',', .lone = true};
    set_fraction(number, fraction);
    return append_digits(&number->whole, whole);
}

void pt_stat_regroup(struct pt_stat_number *number)
{
    *number = (struct pt_stat_number){.whole = number->whole * 1000 + number->billionths / 1000000};
}

bool pt_stat_scale(const struct pt_stat_number *number, unsigned decimals, uint64_t *value)
{
    uint32_t unit = powers[PT_STAT_MOST_PLACES - decimals];
    uint32_t fraction = number->billionths ? (number->billionths + unit / 2) / unit : 0;
    return !__builtin_mul_overflow(number->whole, powers[decimals], value) &&
           !__builtin_add_overflow(*value, fraction, value);
}
