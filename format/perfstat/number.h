/*
 * Parses numbers as perf prints them in any locale: 1,234.5 or 1.234,5 or 1 234,5. The locale is
 * not known beforehand, so each number reports which decimal mark it implies. One that could be
 * read both ways, such as 52.104, is flagged for the caller to decide. Values are kept as integers,
 * so that no digit is lost.
 */
#pragma once

#include "format/perfstat/span.h"

enum {
    PT_STAT_MOST_PLACES = 9
};

struct pt_stat_number {
    uint64_t whole;
    uint32_t billionths;
    uint8_t places; /* written after the decimal mark */
    char mark;      /* the decimal mark that it has, or that its grouping implies; or 0 */
    bool lone;      /* `mark` is its only separator, which is weak evidence of the locale */
    bool ambiguous; /* such as 52.104, which is held as a fraction */
};

/* Moves past a number. Returns false, without moving, if there is none or it is malformed. */
bool pt_stat_take_number(struct span *text, struct pt_stat_number *number);
/* The same for text that must hold nothing else. */
bool pt_stat_number(struct span text, struct pt_stat_number *number);
/* As a spreadsheet saves it: 6.4803E+11. It is `exact` if it has all digits down to the ones. */
bool pt_stat_exponential(struct span text, struct pt_stat_number *number, bool *exact);
/* Joins two runs of digits that a decimal comma had split. */
bool pt_stat_join_number(struct span whole, struct span fraction, struct pt_stat_number *number);
/* Takes an ambiguous number's separator to group thousands. */
void pt_stat_regroup(struct pt_stat_number *number);
/* The number in units of 10^-decimals, rounded. False if that does not fit. */
bool pt_stat_scale(const struct pt_stat_number *number, unsigned decimals, uint64_t *value);

static inline double pt_stat_real(const struct pt_stat_number *number)
{
    return (double)number->whole + number->billionths / 1e9;
}
