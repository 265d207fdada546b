#include "lib/stats/outliers.h"

#include "lib/stats/median.h"

#include <math.h>

/* An outlier is this many robust standard deviations, and this share, off the median. */
#define DEVIATIONS 7
#define SHARE 0.02

enum {
    FEWEST_VALUES = 5
};

struct pt_usual_range pt_usual_range(double *values, size_t count)
{
    if (count < FEWEST_VALUES)
        return (struct pt_usual_range){0, INFINITY};
    double middle = pt_median(values, count);
    double spread = pt_median_spread(values, count, middle);
    /* Small counts are often all equal; one or two more is then no sign of anything. */
    if (spread == 0 && middle == floor(middle))
        spread = 1;
    return (struct pt_usual_range){middle, fmax(DEVIATIONS * spread, SHARE * fabs(middle))};
}
