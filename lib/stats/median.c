#include "lib/stats/median.h"

#include <math.h>

#define MAD_TO_STDDEV 1.4826

/* Puts the value of that rank in its place, with none larger before it (Hoare's selection). */
static void select_rank(double *values, ptrdiff_t count, ptrdiff_t rank)
{
    uint64_t random = 0;
    for (ptrdiff_t low = 0, high = count - 1; low < high;) {
        /* A fixed choice would take quadratic time on values that rise and then fall. */
        random = random * 6364136223846793005 + 1442695040888963407;
        double pivot = values[low + (ptrdiff_t)(random >> 33) % (high - low + 1)];
        ptrdiff_t left = low, right = high;
        while (left <= right) {
            while (values[left] < pivot)
                left++;
            while (values[right] > pivot)
                right--;
            if (left > right)
                break;
            double moved = values[left];
            values[left++] = values[right];
            values[right--] = moved;
        }
        low = right < rank ? left : low;
        high = rank < left ? right : high;
    }
}

double pt_value_of_rank(double *values, size_t count, size_t rank)
{
    select_rank(values, (ptrdiff_t)count, (ptrdiff_t)rank);
    return values[rank];
}

double pt_median(double *values, size_t count)
{
    size_t upper = count / 2;
    select_rank(values, (ptrdiff_t)count, (ptrdiff_t)upper);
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
