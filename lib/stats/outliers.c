#include "lib/stats/outliers.h"

#include <math.h>
#include <stdlib.h>

/* An outlier is this many robust standard deviations, and this share, off the median. */
#define DEVIATIONS 7
#define SHARE 0.02
#define MAD_TO_STDDEV 1.4826

enum {
    FEWEST_VALUES = 5
};

static int by_size(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, by_size);
    return (values[count / 2] + values[(count - 1) / 2]) / 2;
}

struct pt_usual_range pt_usual_range(double *values, size_t count)
{
    if (count < FEWEST_VALUES)
        return (struct pt_usual_range){0, INFINITY};
    double middle = median(values, count);
    for (size_t i = 0; i < count; i++)
        values[i] = fabs(values[i] - middle);
    double spread = MAD_TO_STDDEV * median(values, count);
    /* Small counts are often all equal; one or two more is then no sign of anything. */
    if (spread == 0 && middle == floor(middle))
        spread = 1;
    return (struct pt_usual_range){middle, fmax(DEVIATIONS * spread, SHARE * fabs(middle))};
}
