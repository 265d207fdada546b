#include "lib/stats/sequential.h"

#include "lib/stats/compare.h"

#include <math.h>

#define MOST_VALUES 1e9

enum {
    HALVINGS = 56
};

double pt_stopping_p(enum pt_stopping stopping, double t_squared, double count)
{
    if (stopping == PT_STOPPING_FIXED)
        return pt_t_test(t_squared, count - 1);
    /* The share of the values' sum of squares that their mean accounts for. */
    double share = isinf(t_squared) ? 1 : t_squared / (t_squared + count - 1);
    return fmin(1, sqrt(count + 1) * exp(count / 2 * log1p(-share * count / (count + 1))));
}

double pt_stopping_threshold(enum pt_stopping stopping, double count)
{
    if (count < 2)
        return INFINITY;
    if (stopping == PT_STOPPING_SEQUENTIAL) {
        double share = -expm1(2 / count * log(PT_ALPHA / sqrt(count + 1))) * (count + 1) / count;
        return share < 1 ? (count - 1) * share / (1 - share) : INFINITY;
    }
    /* Student's t at 5% lies between 1.96 and 12.71. */
    double low = 3.8, high = 162;
    for (int i = 0; i < HALVINGS; i++) {
        double middle = (low + high) / 2;
        *(pt_t_test(middle, count - 1) < PT_ALPHA ? &high : &low) = middle;
    }
    return high;
}

static double width_of(enum pt_stopping stopping, double count)
{
    return sqrt(pt_stopping_threshold(stopping, count) / count);
}

double pt_stopping_count_for(enum pt_stopping stopping, double count, double factor)
{
    double wanted = factor * width_of(stopping, count), too_few = count, enough = count;
    if (!isfinite(wanted))
        return INFINITY;
    while (width_of(stopping, enough) > wanted) {
        too_few = enough;
        enough *= 2;
        if (enough > MOST_VALUES)
            return INFINITY;
    }
    while (enough - too_few > 1) {
        double middle = floor((too_few + enough) / 2);
        *(width_of(stopping, middle) > wanted ? &too_few : &enough) = middle;
    }
    return enough;
}
