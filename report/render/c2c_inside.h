/*
 * Shows people what happens inside one cache line. There is a row for each instruction at each
 * offset, with all the threads that ran it.
 */
#pragma once

#include "report/c2c/result.h"
#include "report/render/grid.h"

/* clang-format off */
#define C2C_COUNT_COLUMNS \
    {"HITM", true}, {"remote", true}, {"peer", true}, {"loads", true}, {"stores", true}, \
    {"unknown op", true}
/* clang-format on */

/* Fills those columns. One that is zero in `totals` stays empty, and so is left out. */
void c2c_add_counts(struct grid *grid, const struct pt_c2c_stats *totals,
                    const struct pt_c2c_stats *stats);
enum out_style c2c_verdict_style(enum c2c_verdict verdict);
/* Unless `in_full`, only the busiest instructions. */
struct pt_error *c2c_show_inside(const struct c2c_result *result, size_t index, bool in_full,
                                 struct out *out, enum out_format format);
