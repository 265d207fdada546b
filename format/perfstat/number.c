#include "format/perfstat/number.h"

enum {
    MOST_RUNS = 12,
    MOST_SAFE_DIGITS = 19
};

static const uint32_t powers[PT_STAT_MOST_PLACES + 1] = {
    1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000, 1000000000};

/* Digits, and the separator before them. */
struct run {
    char separator;
    struct span digits;
    uint64_t value; /* right only for up to MOST_SAFE_DIGITS */
};

static inline void take_digits(struct span *text, struct run *run)
{
    const char *at = text->at;
    uint64_t value = 0;
    for (; at < text->end && is_digit(*at); at++)
        value = value * 10 + (uint64_t)(*at - '0');
    run->digits = (struct span){text->at, at};
    run->value = value;
    text->at = at;
}

static bool append_digits(uint64_t *value, struct span digits)
{
    uint64_t sum = *value;
    for (const char *at = digits.at; at < digits.end; at++)
        if (__builtin_mul_overflow(sum, 10, &sum) || __builtin_add_overflow(sum, *at - '0', &sum))
            return false;
    *value = sum;
    return true;
}

static void set_fraction(struct pt_stat_number *number, struct run run)
{
    number->places = (uint8_t)PT_MIN(span_size(run.digits), PT_STAT_MOST_PLACES);
    if (span_size(run.digits) > number->places)
        take_digits(&(struct span){run.digits.at, run.digits.at + number->places}, &run);
    number->billionths = (uint32_t)run.value * powers[PT_STAT_MOST_PLACES - number->places];
}

static struct run run_of(struct span digits)
{
    struct run run = {0};
    take_digits(&digits, &run);
    return run;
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
    runs[0].separator = 0;
    take_digits(text, &runs[0]);
    while (count < MOST_RUNS && !span_empty(*text)) {
        struct span rest = *text;
        struct run run = {.separator = take_separator(&rest)};
        take_digits(&rest, &run);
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

/* In threes, in fours as in Taiwan, or the Indian way: twos and then a three. */
static bool well_grouped(const struct run *runs, size_t count)
{
    size_t middle = span_size(runs[1].digits), last = PT_MAX(middle, 3);
    for (size_t i = 1; i < count; i++)
        if (runs[i].separator != runs[1].separator ||
            span_size(runs[i].digits) != (i + 1 < count ? middle : last))
            return false;
    return middle >= 2 && middle <= (runs[1].separator == ',' ? 4 : 3) &&
           span_size(runs[0].digits) <= middle;
}

static bool join_groups(const struct run *runs, size_t count, uint64_t *whole)
{
    if (span_size(runs[0].digits) > MOST_SAFE_DIGITS)
        return append_digits(whole, runs[0].digits);
    *whole = runs[0].value;
    for (size_t i = 1; i < count; i++)
        if (__builtin_mul_overflow(*whole, powers[span_size(runs[i].digits)], whole) ||
            __builtin_add_overflow(*whole, runs[i].value, whole))
            return false;
    return true;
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
        set_fraction(number, *last);
        number->mark = last->separator;
        number->lone = --count == 1;
        number->ambiguous = number->lone && *text->at != '0' && well_grouped(runs, 2);
    } else if (last->separator == '.' || last->separator == ',') {
        number->mark = last->separator == '.' ? ',' : '.';
    }
    if ((count > 1 && !well_grouped(runs, count)) || !join_groups(runs, count, &number->whole))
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
    set_fraction(number, run_of((struct span){whole.end, rest.end}));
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
    set_fraction(number, run_of(fraction));
    return append_digits(&number->whole, whole);
}

void pt_stat_regroup(struct pt_stat_number *number)
{
    uint32_t low = number->billionths / powers[PT_STAT_MOST_PLACES - number->places];
    *number = (struct pt_stat_number){.whole = number->whole * powers[number->places] + low};
}

bool pt_stat_scale(const struct pt_stat_number *number, unsigned decimals, uint64_t *value)
{
    uint32_t unit = powers[PT_STAT_MOST_PLACES - decimals];
    uint32_t fraction = number->billionths ? (number->billionths + unit / 2) / unit : 0;
    return !__builtin_mul_overflow(number->whole, powers[decimals], value) &&
           !__builtin_add_overflow(*value, fraction, value);
}
