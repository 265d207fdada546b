/*
 * Gives the matched rows their verdicts. Each sound row is tested, the p-values are corrected for
 * the number of rows, and the changes that matter are put first.
 */
#pragma once

#include "report/diff/matching.h"

/* Moves the entries and their strings into the result. With `unlike`, metrics are not tested. */
struct pt_error *diff_judge(struct diff_matching *matching, bool unlike,
                            struct diff_result *result);
/* Only the rows' means and intervals. It leaves the matching as it is, and borrows its strings. */
struct pt_error *diff_judge_so_far(const struct diff_matching *matching,
                                   struct diff_result *result);
/* Puts the changes that matter first, again. */
void diff_sort_rows(struct diff_result *result);
/* Adds the remarks that the rows call for. */
struct pt_error *diff_add_remarks(struct diff_result *result);
