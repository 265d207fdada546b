#include "lib/stats/median.h"

#include "lib/base/error.h"

#include <math.h>

#define MAD_TO_STDDEV 1.4826

/*
 * Moves the values below the pivot, or those not above it, to the front, and gives where they end.
 * It has no branch on the values, which a CPU would guess wrong half of the time.
 */
static inline size_t partition(double *values, size_t from, size_t to, double pivot, bool or_equal)
{
    size_t end = from;
    for (size_t i = from; i < to; i++) {
        double value = values[i];
        values[i] = values[end];
        values[end] = value;
        end += or_equal ? !(value > pivot) : value < pivot;
    }
    return end;
}

/* Puts the value of that rank in its place, with none larger before it. */
static void select_rank(double *values, size_t count, size_t rank)
{
    uint64_t random = 0;
    for (size_t from = 0, to = count; from + 1 < to && from <= rank;) {
        /* A fixed choice would take quadratic time on values that rise and then fall. */
        random = random * 6364136223846793005 + 1442695040888963407;
        double pivot = values[from + (size_t)((pt_u128)random * (to - from) >> 64)];
        size_t lower = partition(values, from, to, pivot, false);
        if (rank < lower)
            to = lower;
        else
            from = lower > from ? lower : partition(values, from, to, pivot, true);
    }
}

double pt_value_of_rank(double *values, size_t count, size_t rank)
{
    select_rank(values, count, rank);
    return values[rank];
}

double pt_median(double *values, size_t count)
{
    size_t upper = count / 2;
    select_rank(values, count, upper);
    double lower = values[count % 2 ? upper : 0];
    for (size_t i = 0; i < upper; i++)
        lower = PT_MAX(lower, values[i]);
    return (lower + values[upper]) / 2;
}

double pt_median_spread(double *values, size_t count, double middle)
{
    for (size_t i = 0; i < count; i++)
        values[i] = fabs(values[i] - middle);
    return MAD_TO_STDDEV * pt_median(values, count);
}
