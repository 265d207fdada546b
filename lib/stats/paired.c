#include "lib/stats/paired.h"

void pt_pairs_add(struct pt_pairs *pairs, double from, double to)
{
    double step = from - pairs->from.mean;
    pt_stats_add(&pairs->from, from);
    pt_stats_add(&pairs->difference, to - from);
    pairs->products += step * (to - from - pairs->difference.mean);
}

/*
 * Sets the ends of the interval, unless they are infinite. A change is in it if the test does not
 * reject it, which is a quadratic inequality in its distance from the estimate.
 */
static void solve(const struct pt_pairs *pairs, double threshold, struct pt_change *change)
{
    const struct pt_stats *from = &pairs->from;
    double estimate = change->pct / 100, scale = threshold / from->count / (from->count - 1);
    double products = from->mean < 0 ? -pairs->products : pairs->products;
    double left_over =
        pairs->difference.squares - 2 * estimate * products + estimate * estimate * from->squares;
    double a = from->mean * from->mean - scale * from->squares;
    double half_b = scale * (products - estimate * from->squares);
    double root = sqrt(half_b * half_b + a * scale * fmax(0, left_over));
    double first = change->pct + 100 * (-half_b - root) / a;
    double second = change->pct + 100 * (-half_b + root) / a;
    if (a > 0) {
        change->low_pct = first;
        change->high_pct = second;
    } else if (from->mean > 0 && first <= change->pct && second < -100) {
        /* The first mean may be 0, so there is no upper end, but for a change of sign. */
        change->low_pct = first;
    }
}

struct pt_change pt_pairs_compare(const struct pt_pairs *pairs, enum pt_stopping stopping)
{
    const struct pt_stats *from = &pairs->from, *difference = &pairs->difference;
    double count = from->count, pct = pt_change_pct(from->mean, from->mean + difference->mean);
    if (count < 2)
        return (struct pt_change){pct, NAN, NAN, NAN};
    double variance = difference->squares / (count - 1) / count;
    /* Where both squares overflow, the ratio is NaN, and is no evidence. */
    double t_squared = pct == 0 ? 0 : fmax(0, difference->mean * difference->mean / variance);
    struct pt_change change = {pct, -INFINITY, INFINITY, pt_stopping_p(stopping, t_squared, count)};
    double threshold = pt_stopping_threshold(stopping, count);
    if (isinf(threshold))
        return change;
    if (from->mean != 0)
        solve(pairs, threshold, &change);
    else if (from->squares == 0 && (difference->squares == 0 || change.p < PT_ALPHA))
        change.low_pct = change.high_pct = pct;
    return change;
}

double pt_pairs_needed(struct pt_change change, uint32_t count, enum pt_stopping stopping,
                       double pct)
{
    double reach = (pct > change.pct ? change.high_pct : change.low_pct) - change.pct;
    double factor = (pct - change.pct) / reach;
    if (factor >= 1)
        return count;
    return factor > 0 ? pt_stopping_count_for(stopping, count, factor) : INFINITY;
}
