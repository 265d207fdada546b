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
#define EDGE 3            /* spreads from the level, at which an excursion begins */
#define WELL_OUT 10       /* spreads of a few values */
#define WELL_OUT_OF_ALL 4 /* spreads of all values, if the noise has no memory */

enum {
    FEWEST_VALUES = 10,
    BESIDE = 16, /* values on each side that must be calm too */
    LASTING = 5, /* so many values that are well out are no echo of one */
    LAG = 4,     /* values, after which noise has forgotten most of itself */
    FEWEST_FOR_NOISE = 32,
    STRIDE = 4, /* values that are compared with the same ones before them */
};

struct search {
    const double *values;
    size_t count;
    double least_scale;
    double far; /* in spreads */
    double *scratch;
    /* Of the whole series, or 0. Where the noise is like that, it tells what is well out. */
    double noise, well_out;
};

/* Part of the series, and what is usual in it. */
struct stretch {
    const struct search *search;
    size_t first, end;
    double level, spread, doubt;
};

static double *copy_of(const struct search *search, size_t first, size_t end)
{
    return memcpy(search->scratch, search->values + first, (end - first) * sizeof(double));
}

static double spread_of(const struct stretch *stretch, size_t first, size_t end)
{
    return pt_median_spread(copy_of(stretch->search, first, end), end - first, stretch->level);
}

static bool is_like_all(const struct search *search, double spread)
{
    return spread < 2 * search->noise;
}

static void take_as_usual(struct stretch *stretch, size_t first, size_t end)
{
    stretch->level = pt_median(copy_of(stretch->search, first, end), end - first);
    stretch->spread = fmax(stretch->search->least_scale, spread_of(stretch, first, end));
    if (is_like_all(stretch->search, stretch->spread))
        stretch->spread = fmin(stretch->spread, stretch->search->noise);
    stretch->doubt = 1 + DOUBT / (double)(end - first);
}

static size_t first_beside(const struct stretch *stretch, size_t index)
{
    return index - PT_MIN(BESIDE, index - stretch->first);
}

/* The noise may be larger in one part of the stretch than in the rest. */
static double spread_beside(const struct stretch *stretch, size_t first, size_t end)
{
    double spread = stretch->spread;
    if (first >= stretch->first + FEWEST_VALUES)
        spread = fmax(spread, spread_of(stretch, first_beside(stretch, first), first));
    if (end + FEWEST_VALUES <= stretch->end)
        spread = fmax(spread, spread_of(stretch, end, PT_MIN(end + BESIDE, stretch->end)));
    return spread;
}

static bool is_out(const struct stretch *stretch, size_t index, double sign)
{
    return sign * (stretch->search->values[index] - stretch->level) > EDGE * stretch->spread;
}

static bool is_far(const struct stretch *stretch, size_t first, size_t end, double spread)
{
    double peak = 0, area = 0;
    size_t well_out = 0;
    double limit = WELL_OUT * spread * stretch->doubt;
    if (is_like_all(stretch->search, spread))
        limit = fmin(limit, stretch->search->well_out);
    for (size_t i = first; i < end; i++) {
        double distance = fabs(stretch->search->values[i] - stretch->level);
        peak = fmax(peak, distance);
        area += distance - EDGE * stretch->spread;
        well_out += distance > limit;
    }
    return well_out >= LASTING ||
           fmax(peak, area / ECHO) > stretch->search->far * spread * stretch->doubt;
}

/* Sets where the values cease to be out. One that goes on in another stretch is only the way from
 * one level to the next. */
static bool is_excursion(const struct stretch *stretch, size_t first, size_t *end)
{
    double sign = stretch->search->values[first] > stretch->level ? 1 : -1;
    *end = first;
    if (first && is_out(stretch, first - 1, sign))
        return false;
    while (*end < stretch->end && is_out(stretch, *end, sign))
        ++*end;
    return is_far(stretch, first, *end, stretch->spread) &&
           !(*end < stretch->search->count && is_out(stretch, *end, sign)) &&
           is_far(stretch, first, *end, spread_beside(stretch, first, *end));
}

static struct pt_error *add_bounds(const struct stretch *stretch, size_t first, size_t end,
                                   pt_bounds *bounds)
{
    if (first > bounds->at[bounds->len - 1])
        PT_TRY(pt_vec_push(bounds, first));
    return end < stretch->end ? pt_vec_push(bounds, end) : NULL;
}

static struct pt_error *cut_by_all_values(struct stretch *stretch, pt_bounds *bounds)
{
    take_as_usual(stretch, stretch->first, stretch->end);
    for (size_t first = stretch->first, end; first < stretch->end; first = PT_MAX(end, first + 1))
        if (is_excursion(stretch, first, &end))
            PT_TRY(add_bounds(stretch, first, end, bounds));
    return NULL;
}

/* Where half of a stretch is unusual, only the values on both sides can tell what is usual. */
static struct pt_error *cut_by_neighbours(struct stretch *stretch, pt_bounds *bounds)
{
    size_t usual_end = 0;
    for (size_t first = stretch->first + FEWEST_VALUES, end; first < stretch->end; first++) {
        if (first >= usual_end + STRIDE) {
            usual_end = first;
            take_as_usual(stretch, first_beside(stretch, first), first);
        }
        if (!is_excursion(stretch, first, &end) || end + FEWEST_VALUES > stretch->end)
            continue;
        PT_TRY(add_bounds(stretch, first, end, bounds));
        first = end;
    }
    return NULL;
}

static double spread_by_steps(const struct search *search, size_t lag)
{
    size_t steps = search->count - lag;
    for (size_t i = 0; i < steps; i++)
        search->scratch[i] = search->values[i + lag] - search->values[i];
    return fmax(search->least_scale, pt_median_spread(search->scratch, steps, 0) / M_SQRT2);
}

/* Changes of level hardly move the usual step. With memory, longer steps go further than short. */
static void find_noise(struct search *search)
{
    search->noise = spread_by_steps(search, LAG);
    double for_memory = fmax(1, search->noise / spread_by_steps(search, 1));
    double doubt = 1 + 2 * DOUBT / (double)search->count;
    search->well_out = WELL_OUT_OF_ALL * for_memory * doubt * search->noise;
}

typedef struct pt_error *cutter(struct stretch *stretch, pt_bounds *bounds);

static struct pt_error *cut_each(const struct search *search, cutter *cut, pt_bounds *bounds)
{
    pt_bounds old = *bounds;
    *bounds = (pt_bounds){0};
    struct pt_error *error = NULL;
    for (size_t k = 0; !error && k < old.len; k++) {
        error = pt_vec_push(bounds, old.at[k]);
        if (!error && k + 1 < old.len && old.at[k + 1] - old.at[k] >= FEWEST_VALUES)
            error = cut(&(struct stretch){search, old.at[k], old.at[k + 1]}, bounds);
    }
    pt_vec_deinit(&old);
    return error;
}

struct pt_error *pt_cut_out_excursions(const double *values, double risk, double least_scale,
                                       pt_bounds *bounds)
{
    size_t count = bounds->at[bounds->len - 1];
    struct search search = {values, count, least_scale, cbrt(TAIL * (double)count / risk),
                            calloc(count, sizeof(double))};
    if (!search.scratch)
        return pt_fail_memory();
    struct pt_error *error = cut_each(&search, cut_by_all_values, bounds);
    if (count >= FEWEST_FOR_NOISE)
        find_noise(&search);
    error = error ? error : cut_each(&search, cut_by_neighbours, bounds);
    free(search.scratch);
    return error;
}
