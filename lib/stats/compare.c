#include "lib/stats/compare.h"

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

double pt_t_test(double t_squared, double freedom)
{
    if (!isfinite(t_squared))
        return 0;
    return incomplete_beta(freedom / 2, 0.5, freedom / (freedom + t_squared),
                           t_squared / (freedom + t_squared));
}

static bool same(double a, double b)
{
    return fabs(a - b) <= ROUNDING * fabs(a);
}

double pt_change_pct(double from, double to)
{
    return same(from, to) ? 0 : (to - from) * 100 / fabs(from);
}

static double welch(struct pt_estimate from, struct pt_estimate to)
{
    if (same(from.mean, to.mean))
        return 1;
    double variance = from.variance + to.variance, difference = to.mean - from.mean;
    double share = from.variance / variance;
    double freedom = 1 / (share * share / from.freedom + (1 - share) * (1 - share) / to.freedom);
    return pt_t_test(difference * difference / variance, freedom);
}

static struct pt_estimate times(struct pt_estimate estimate, double factor)
{
    return (struct pt_estimate){estimate.mean * factor, estimate.variance * factor * factor,
                                estimate.freedom};
}

/* Whether to / from = tan(angle) is rejected. As an angle, an infinite ratio is like any other. */
static bool rejects(struct pt_estimate from, struct pt_estimate to, double angle)
{
    return welch(times(from, sin(angle)), times(to, cos(angle))) < PT_ALPHA;
}

/* The ratio at one end of the interval; `direction` is 1 or -1, and `from` is not negative. */
static double find_end(struct pt_estimate from, struct pt_estimate to, double direction)
{
    double inside = atan2(to.mean, from.mean), outside = direction * M_PI_2;
    /* Evidence grows only up to this angle. */
    double least_likely = atan(-from.mean * to.variance / (to.mean * from.variance));
    if ((least_likely - inside) * direction > 0)
        outside = least_likely;
    if (inside == outside || !rejects(from, to, outside))
        return direction * INFINITY;
    for (int i = 0; i < HALVINGS; i++) {
        double middle = (inside + outside) / 2;
        *(rejects(from, to, middle) ? &outside : &inside) = middle;
    }
    return tan(inside);
}

static void fieller(struct pt_estimate from, struct pt_estimate to, double *low_pct,
                    double *high_pct)
{
    *low_pct = *high_pct = pt_change_pct(from.mean, to.mean);
    if (from.variance == 0 && to.variance == 0)
        return;
    if (from.mean == 0 && from.variance == 0) {
        if (welch(from, to) >= PT_ALPHA) {
            *low_pct = -INFINITY;
            *high_pct = INFINITY;
        }
        return;
    }
    double sign = from.mean < 0 ? -1 : 1;
    from = times(from, sign);
    to = times(to, sign);
    *low_pct = sign * 100 * (find_end(from, to, -sign) - 1);
    *high_pct = sign * 100 * (find_end(from, to, sign) - 1);
}

struct pt_change pt_compare(struct pt_estimate from, struct pt_estimate to)
{
    struct pt_change change = {pt_change_pct(from.mean, to.mean), NAN, NAN, NAN};
    if (!isfinite(from.variance) || !isfinite(to.variance))
        return change;
    change.p = welch(from, to);
    fieller(from, to, &change.low_pct, &change.high_pct);
    return change;
}

static int by_p(const void *left, const void *right)
{
    double a = **(double *const *)left, b = **(double *const *)right;
    return (a > b) - (a < b);
}

void pt_holm(double **p, size_t count)
{
    qsort(p, count, sizeof *p, by_p);
    double highest = 0;
    for (size_t i = 0; i < count; i++)
        *p[i] = highest = fmax(highest, fmin(1, *p[i] * (double)(count - i)));
}
