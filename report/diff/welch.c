#include "report/diff/welch.h"

#include <math.h>
#include <stdlib.h>

/* Means closer than this differ only by the rounding of the arithmetic behind them. */
#define ROUNDING 1e-14

enum {
    MOST_TERMS = 2000,
    HALVINGS = 56
};

/* The regularised incomplete beta function, by its continued fraction (DLMF 8.17.22). */
static double incomplete_beta(double a, double b, double x, double one_minus_x)
{
    if (x > (a + 1) / (a + b + 2))
        return 1 - incomplete_beta(b, a, one_minus_x, x);
    double fraction = 1, upper = 1, lower = 0;
    for (int i = 1; i < MOST_TERMS; i++) {
        int m = i / 2;
        double term = (i % 2 ? -(a + m) * (a + b + m) : m * (b - m)) * x / ((a + i - 1) * (a + i));
        upper = 1 + term / upper;
        lower = 1 / (1 + term * lower);
        fraction *= upper * lower;
        if (fabs(upper * lower - 1) < 1e-15)
            break;
    }
    int sign;
    double log_beta = lgamma_r(a, &sign) + lgamma_r(b, &sign) - lgamma_r(a + b, &sign);
    return exp(a * log(x) + b * log(one_minus_x) - log_beta) / (a * fraction);
}

static bool same(double a, double b)
{
    return fabs(a - b) <= ROUNDING * fabs(a);
}

double diff_change_pct(double base, double new)
{
    return same(base, new) ? 0 : (new - base) * 100 / fabs(base);
}

double diff_welch(struct diff_estimate base, struct diff_estimate new)
{
    if (same(base.mean, new.mean))
        return 1;
    double variance = base.variance + new.variance, difference = new.mean - base.mean;
    double t_squared = difference * difference / variance;
    if (!isfinite(t_squared))
        return 0;
    double share = base.variance / variance;
    double freedom = 1 / (share * share / base.freedom + (1 - share) * (1 - share) / new.freedom);
    return incomplete_beta(freedom / 2, 0.5, freedom / (freedom + t_squared),
                           t_squared / (freedom + t_squared));
}

static struct diff_estimate times(struct diff_estimate estimate, double factor)
{
    return (struct diff_estimate){estimate.mean * factor, estimate.variance * factor * factor,
                                  estimate.freedom};
}

/* Whether new / base = tan(angle) is rejected. As an angle, an infinite ratio is like any other. */
static bool rejects(struct diff_estimate base, struct diff_estimate new, double angle)
{
    return diff_welch(times(base, sin(angle)), times(new, cos(angle))) < DIFF_ALPHA;
}

/* The ratio at one end of the interval; `direction` is 1 or -1, and the base is not negative. */
static double find_end(struct diff_estimate base, struct diff_estimate new, double direction)
{
    double inside = atan2(new.mean, base.mean), outside = direction * M_PI_2;
    /* Evidence grows only up to this angle. */
    double least_likely = atan(-base.mean * new.variance / (new.mean *base.variance));
    if ((least_likely - inside) * direction > 0)
        outside = least_likely;
    if (inside == outside || !rejects(base, new, outside))
        return direction * INFINITY;
    for (int i = 0; i < HALVINGS; i++) {
        double middle = (inside + outside) / 2;
        *(rejects(base, new, middle) ? &outside : &inside) = middle;
    }
    return tan(inside);
}

void diff_interval(struct diff_estimate base, struct diff_estimate new, double *low_pct,
                   double *high_pct)
{
    *low_pct = *high_pct = diff_change_pct(base.mean, new.mean);
    if (base.variance == 0 && new.variance == 0)
        return;
    if (base.mean == 0 && base.variance == 0) {
        if (diff_welch(base, new) >= DIFF_ALPHA) {
            *low_pct = -INFINITY;
            *high_pct = INFINITY;
        }
        return;
    }
    double sign = base.mean < 0 ? -1 : 1;
    base = times(base, sign);
    new = times(new, sign);
    *low_pct = sign * 100 * (find_end(base, new, -sign) - 1);
    *high_pct = sign * 100 * (find_end(base, new, sign) - 1);
}

static int by_p(const void *left, const void *right)
{
    double a = **(double *const *)left, b = **(double *const *)right;
    return (a > b) - (a < b);
}

void diff_holm(double **p, size_t count)
{
    qsort(p, count, sizeof *p, by_p);
    double highest = 0;
    for (size_t i = 0; i < count; i++)
        *p[i] = highest = fmax(highest, fmin(1, *p[i] * (double)(count - i)));
}
