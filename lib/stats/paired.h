/*
 * Compares two means whose values came in pairs, such as two programs run one after the other.
 * Whatever affects both values of a pair alike, such as a machine's drifting speed, cancels out.
 *
 * The change is that of the means. Its interval holds each ratio r for which `to - r * from` might
 * average 0 (Fieller's method), so values of 0 need no special care. Adding a pair and comparing
 * both take constant time.
 */
#pragma once

#include "lib/stats/compare.h"
#include "lib/stats/running.h"
#include "lib/stats/sequential.h"

/* Zeroed, it is empty. */
struct pt_pairs {
    struct pt_stats from, difference;
    double products; /* of their distances from their means */
};

void pt_pairs_add(struct pt_pairs *pairs, double from, double to);
/* With fewer than two pairs, all but `pct` are NaN. */
struct pt_change pt_pairs_compare(const struct pt_pairs *pairs, enum pt_stopping stopping);
/*
 * How many pairs in all it would take for the interval to leave out `pct`, if the change and the
 * noise stay as they have been. Infinite if that cannot be told.
 */
double pt_pairs_needed(struct pt_change change, uint32_t count, enum pt_stopping stopping,
                       double pct);
