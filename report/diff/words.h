/*
 * Parts of a row in words. Tables and the reasons of gates both use them, so that a change is
 * worded the same everywhere.
 */
#pragma once

#include "report/diff/result.h"

/* "+5.21%", "from 0", or nothing if it is unknown. */
void diff_add_change(struct pt_buf *buf, double change_pct);
/* "[+4.10%, +6.30%]", or nothing if the row has no interval. */
void diff_add_interval(struct pt_buf *buf, const struct diff_row *row);
/* Its unit, which says of a rate which second is meant. */
void diff_add_unit(struct pt_buf *buf, const struct diff_row *row);
/* "12.3 ms", in the unit that suits `like`; or nothing if it is unknown. */
void diff_add_seconds(struct pt_buf *buf, double seconds, double like);
/* "about 120 more rounds", or just "more rounds" if the number is infinite. */
void diff_add_more_rounds(struct pt_buf *buf, double rounds);
/* "run 2, CPU3: ", or nothing for a row about the whole. */
void diff_add_place(struct pt_buf *buf, const struct diff_row *row);
/* Appends the names of rows that `wanted` picks, or of all with NULL: each once, with commas. */
void diff_add_names(struct pt_buf *buf, const struct diff_result *result,
                    bool (*wanted)(const struct diff_row *row));
