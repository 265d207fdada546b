/* For tests of statistics: comparing reals, and seeded noise. */
#pragma once

#include "tests/support/check.h"

#include <math.h>

/* `tolerance` is a share of `wanted`. */
static inline void assert_near(double got, double wanted, double tolerance)
{
    if (got != wanted && !(fabs(got - wanted) <= tolerance * fabs(wanted) && isfinite(wanted)))
        fail_msg("%.17g is not %.17g", got, wanted);
}

static inline double random_normal(uint64_t *seed)
{
    double u = (double)((random_next(seed) >> 11) + 1) / 0x1p53;
    return sqrt(-2 * log(u)) * cos(2 * M_PI * (double)random_next(seed) / 0x1p64);
}
