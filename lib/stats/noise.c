#include "lib/stats/noise.h"

#include "lib/stats/median.h"

#include <math.h>
#include <string.h>

#define MOST_MEMORY 0.9999
#define CONVERGED 0.05

enum {
    MOST_ROUNDS = 30,
    FIRST_TAIL = 2,
};

static const double tails[] = {2, 3, 5, 10, 100};

/* What is new in a value. The first has nothing before it, and all its noise is new. */
static inline double innovation(const double *values, size_t i, double level, double level_before,
                                double memory)
{
    return values[i] - level - memory * (values[i - 1] - level_before);
}

/* Weighted sums over the pairs of neighbours in one stretch, less its level. */
struct sums {
    double weight, now, before, now_now, now_before, before_before;
};

static inline void add_pair(struct sums *sums, double weight, double now, double before)
{
    sums->weight += weight;
    sums->now += weight * now;
    sums->before += weight * before;
    sums->now_now += weight * now * now;
    sums->now_before += weight * now * before;
    sums->before_before += weight * before * before;
}

/* Those inside each stretch, and the pair that leads into it. */
struct round {
    struct sums inside[PT_MOST_LEVELS], entering[PT_MOST_LEVELS];
    double deviance;
};

/* Values that are far out get little weight, which is what makes the fit that of Student's t. */
static void weigh(const double *values, const struct pt_stretches *stretches,
                  const struct pt_noise_fit *fit, struct round *round)
{
    double memory = fit->memory, first_share = 1 - memory * memory;
    double per_square = 1 / (fit->freedom * fit->variance), product = 1, logs = 0;
    *round = (struct round){0};
    for (size_t k = 0; k < stretches->count; k++) {
        size_t first = stretches->bounds[k];
        double before = k ? values[first - 1] - fit->levels[k - 1] : 0;
        for (size_t i = first; i < stretches->bounds[k + 1]; i++) {
            double now = values[i] - fit->levels[k], new = now - memory *before;
            double share = k || i > first ? 1 : first_share;
            double far = 1 + share * new *new *per_square;
            add_pair(i > first ? &round->inside[k] : &round->entering[k], share / far, now, before);
            before = now;
            /* One logarithm serves many values. */
            product *= far;
            if (product > 1e100) {
                logs += log(product);
                product = 1;
            }
        }
    }
    int sign;
    double count = (double)(stretches->bounds[stretches->count] - stretches->bounds[0]);
    double constant = lgamma_r(fit->freedom / 2, &sign) - lgamma_r((fit->freedom + 1) / 2, &sign);
    round->deviance = (fit->freedom + 1) * (logs + log(product)) - log(first_share) +
                      count * (2 * constant - log(per_square));
}

static void move_sums(struct sums *sums, double now, double before)
{
    sums->now_before += sums->weight * now * before - now * sums->before - before * sums->now;
    sums->now_now += now * (sums->weight * now - 2 * sums->now);
    sums->before_before += before * (sums->weight * before - 2 * sums->before);
    sums->now -= sums->weight * now;
    sums->before -= sums->weight * before;
}

static void improve_level(struct round *round, size_t k, size_t count, struct pt_noise_fit *fit)
{
    double memory = fit->memory, rest = 1 - memory;
    struct sums none = {0}, *inside = &round->inside[k], *entering = &round->entering[k],
                *leaving = k + 1 < count ? &round->entering[k + 1] : &none;
    double pull = rest * (inside->now - memory * inside->before) + entering->now -
                  memory * entering->before - memory * (leaving->now - memory * leaving->before);
    double step = pull / (rest * rest * inside->weight + entering->weight +
                          memory * memory * leaving->weight);
    fit->levels[k] += step;
    move_sums(inside, step, step);
    move_sums(entering, step, 0);
    move_sums(leaving, 0, step);
}

/* Weighted least squares, for one unknown after another. */
static void improve(struct round *round, size_t count, double least_scale, struct pt_noise_fit *fit)
{
    for (size_t k = 0; k < count; k++)
        improve_level(round, k, count, fit);
    struct sums all = {0};
    for (size_t i = 0; i < 2 * count; i++) {
        const struct sums *sums = i % 2 ? &round->inside[i / 2] : &round->entering[i / 2];
        all.weight += sums->weight;
        all.now_now += sums->now_now;
        all.now_before += sums->now_before;
        all.before_before += sums->before_before;
    }
    double memory = fmin(MOST_MEMORY, fmax(0, all.now_before / all.before_before));
    double squares = all.now_now - memory * (2 * all.now_before - memory * all.before_before);
    fit->memory = memory;
    fit->variance = fmax(least_scale * least_scale, squares / all.weight);
}

static struct pt_noise_fit converge(const double *values, const struct pt_stretches *stretches,
                                    double least_scale, struct pt_noise_fit fit, double freedom)
{
    fit.freedom = freedom;
    fit.deviance = INFINITY;
    struct pt_noise_fit best = fit;
    for (int i = 0; i < MOST_ROUNDS; i++) {
        struct round round;
        weigh(values, stretches, &fit, &round);
        fit.deviance = round.deviance;
        bool done = !(fit.deviance < best.deviance - CONVERGED);
        best = fit.deviance < best.deviance ? fit : best;
        if (done)
            break;
        improve(&round, stretches->count, least_scale, &fit);
    }
    return best;
}

static struct pt_noise_fit first_guess(const double *values, const struct pt_stretches *stretches,
                                       double least_scale, double *scratch)
{
    struct pt_noise_fit fit = {0};
    const size_t *bounds = stretches->bounds;
    size_t used = 0;
    for (size_t k = 0; k < stretches->count; k++) {
        size_t length = bounds[k + 1] - bounds[k];
        memcpy(scratch + used, values + bounds[k], length * sizeof *scratch);
        fit.levels[k] = pt_median(scratch + used, length);
        for (; length; length--)
            scratch[used++] -= fit.levels[k];
    }
    double scale = fmax(least_scale, pt_median_spread(scratch, used, 0));
    fit.variance = scale * scale;
    return fit;
}

struct pt_noise_fit pt_noise_fit(const double *values, const struct pt_stretches *stretches,
                                 double least_scale, double *scratch)
{
    struct pt_noise_fit best =
        converge(values, stretches, least_scale,
                 first_guess(values, stretches, least_scale, scratch), tails[FIRST_TAIL]);
    for (int step = 1; step >= -1 && best.freedom == tails[FIRST_TAIL]; step -= 2) {
        for (int i = FIRST_TAIL + step; i >= 0 && i < (int)PT_COUNT(tails); i += step) {
            struct pt_noise_fit fit = converge(values, stretches, least_scale, best, tails[i]);
            if (fit.deviance >= best.deviance)
                break;
            best = fit;
        }
    }
    return best;
}

static double half_deviance(const double *values, size_t i, const struct pt_noise_fit *fit,
                            size_t level, size_t level_before)
{
    double new = innovation(values, i, fit->levels[level], fit->levels[level_before], fit->memory);
    return (fit->freedom + 1) / 2 * log1p(new *new / (fit->freedom * fit->variance));
}

/* The median of the bound's likelihood is off by less, on average, than its peak. */
size_t pt_noise_place_bound(const double *values, const struct pt_stretches *stretches,
                            const struct pt_noise_fit *fit, double *scratch)
{
    size_t first = stretches->bounds[0] + 1, count = stretches->bounds[2] - first;
    double moved = 0, least = INFINITY, total = 0;
    for (size_t i = 0; i < count; i++) {
        double as_later = half_deviance(values, first + i, fit, 1, 1);
        scratch[i] = moved + half_deviance(values, first + i, fit, 1, 0) - as_later;
        moved += half_deviance(values, first + i, fit, 0, 0) - as_later;
        least = fmin(least, scratch[i]);
    }
    for (size_t i = 0; i < count; i++)
        scratch[i] = total += exp(least - scratch[i]);
    size_t bound = 0;
    while (scratch[bound] < total / 2)
        bound++;
    return first + bound;
}
