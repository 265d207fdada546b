#include "lib/stats/excursions.h"

#include "lib/stats/median.h"

#include <math.h>
#include <string.h>

/* Of Student's t(3), a share of 1.5 / z^3 is beyond z spreads. This allows for twice as much. */
#define TAIL 3
/* The spread of few values may be too low by chance. */
#define DOUBT 6.0
/* One wild value of noise echoes in the next ones, which together can be this many times as far. */
#define ECHO 2
#define EDGE 3 /* spreads from the level, at which an excursion begins */

enum {
    FEWEST_VALUES = 10,
    BESIDE = 16, /* values on each side that must be calm too */
};

struct stretch {
    const double *values; /* of the whole series */
    size_t first, end;
    double level, spread;
    double far; /* in spreads */
    double *scratch;
};

static double spread_of(const struct stretch *stretch, size_t first, size_t end)
{
    memcpy(stretch->scratch, stretch->values + first, (end - first) * sizeof(double));
    return pt_median_spread(stretch->scratch, end - first, stretch->level);
}

/* The noise may be larger in one part of the stretch than in the rest. */
static double spread_beside(const struct stretch *stretch, size_t first, size_t end)
{
    double spread = stretch->spread;
    if (first >= stretch->first + BESIDE)
        spread = fmax(spread, spread_of(stretch, first - BESIDE, first));
    if (end + BESIDE <= stretch->end)
        spread = fmax(spread, spread_of(stretch, end, end + BESIDE));
    return spread;
}

static bool is_out(const struct stretch *stretch, size_t index, double sign)
{
    return sign * (stretch->values[index] - stretch->level) > EDGE * stretch->spread;
}

/* One that goes on in another stretch is the way from one level to the next. */
static struct pt_error *cut(const struct stretch *stretch, size_t count, pt_bounds *bounds)
{
    for (size_t first = stretch->first, end; first < stretch->end; first = PT_MAX(end, first + 1)) {
        double sign = stretch->values[first] > stretch->level ? 1 : -1, peak = 0, area = 0;
        for (end = first; end < stretch->end && is_out(stretch, end, sign); end++) {
            double distance = sign * (stretch->values[end] - stretch->level);
            peak = fmax(peak, distance);
            area += distance - EDGE * stretch->spread;
        }
        double size = fmax(peak, area / ECHO);
        if (size <= stretch->far * stretch->spread || (first && is_out(stretch, first - 1, sign)) ||
            (end < count && is_out(stretch, end, sign)) ||
            size <= stretch->far * spread_beside(stretch, first, end))
            continue;
        if (first > bounds->at[bounds->len - 1])
            PT_TRY(pt_vec_push(bounds, first));
        if (end < stretch->end)
            PT_TRY(pt_vec_push(bounds, end));
    }
    return NULL;
}

static struct pt_error *cut_all(struct stretch stretch, double least_scale, const pt_bounds *old,
                                pt_bounds *bounds)
{
    size_t count = old->at[old->len - 1];
    double far = stretch.far;
    for (size_t k = 0; k + 1 < old->len; k++) {
        stretch.first = old->at[k];
        stretch.end = old->at[k + 1];
        size_t length = stretch.end - stretch.first;
        PT_TRY(pt_vec_push(bounds, stretch.first));
        if (length < FEWEST_VALUES)
            continue;
        memcpy(stretch.scratch, stretch.values + stretch.first, length * sizeof(double));
        stretch.level = pt_median(stretch.scratch, length);
        stretch.spread = fmax(least_scale, spread_of(&stretch, stretch.first, stretch.end));
        stretch.far = far * (1 + DOUBT / (double)length);
        PT_TRY(cut(&stretch, count, bounds));
    }
    return pt_vec_push(bounds, count);
}

struct pt_error *pt_cut_out_excursions(const double *values, double risk, double least_scale,
                                       pt_bounds *bounds)
{
    pt_bounds old = *bounds;
    size_t count = old.at[old.len - 1];
    const struct stretch stretch = {values, .far = cbrt(TAIL * (double)count / risk),
                                    .scratch = calloc(count, sizeof(double))};
    *bounds = (pt_bounds){0};
    struct pt_error *error =
        stretch.scratch ? cut_all(stretch, least_scale, &old, bounds) : pt_fail_memory();
    free(stretch.scratch);
    pt_vec_deinit(&old);
    return error;
}
