#include "lib/stats/levels.h"

#include "lib/stats/median.h"
#include "lib/stats/noise.h"

#include <math.h>
#include <string.h>

/* The first cuts each take this many variances of the noise out of the sum of squares. */
#define QUICK 12
/* For long, normal series the factor would be 2. These four were chosen by simulation. */
#define PER_LOG_RISK 2.25
#define CUT_MARGIN 2.5
#define PAIR_MARGIN 3
#define SPENT 4 /* values, on fitting each further level */

enum {
    MOST_MOVES = 2,
    MOST_BESIDE = 1024, /* values on each side of a cut that are looked at */
};

struct stretch {
    size_t first, count;
    double sum;
    /* By how much the evidence is over what is needed; NaN until it is worked out. */
    double cut;  /* for the cut at its start */
    double pair; /* for both its cuts together */
};

struct search {
    const double *values;
    size_t count;
    double least_scale, cut_needs, pair_needs;
    double *scratch;
    PT_VEC(struct stretch) stretches;
};

/* What joining two neighbours adds to the sum of squares around the means. */
static double cost_of_joining(const struct stretch *a, const struct stretch *b)
{
    double step = a->sum / (double)a->count - b->sum / (double)b->count;
    return step * step * (double)a->count * (double)b->count / (double)(a->count + b->count);
}

static void join_cheaper(struct search *search, double limit)
{
    struct stretch *all = search->stretches.at;
    size_t kept = 0;
    for (size_t i = 0; i < search->stretches.len; i++) {
        all[kept++] = all[i];
        for (; kept > 1 && cost_of_joining(&all[kept - 2], &all[kept - 1]) < limit; kept--) {
            all[kept - 2].count += all[kept - 1].count;
            all[kept - 2].sum += all[kept - 1].sum;
        }
    }
    search->stretches.len = kept;
}

static struct pt_error *cut_quickly(struct search *search)
{
    PT_TRY(pt_vec_resize(&search->stretches, search->count));
    for (size_t i = 0; i < search->count; i++) {
        search->stretches.at[i] = (struct stretch){i, 1, search->values[i], NAN, NAN};
        search->scratch[i] = i ? search->values[i] - search->values[i - 1] : 0;
    }
    double scale = pt_median_spread(search->scratch + 1, search->count - 1, 0) / M_SQRT2;
    scale = fmax(scale, search->least_scale);
    for (int halvings = 7; halvings >= 0; halvings--)
        join_cheaper(search, ldexp(QUICK * scale * scale, -halvings));
    return NULL;
}

static struct pt_stretches neighbours(const struct stretch *first, size_t count)
{
    struct pt_stretches stretches = {count};
    for (size_t i = 0; i < count; i++)
        stretches.bounds[i] = first[i].first;
    const struct stretch *last = &first[count - 1];
    stretches.bounds[0] += first->count - PT_MIN(first->count, MOST_BESIDE);
    stretches.bounds[count] = last->first + PT_MIN(last->count, MOST_BESIDE);
    return stretches;
}

static struct pt_noise_fit fit(const struct search *search, const struct pt_stretches *stretches)
{
    return pt_noise_fit(search->values, stretches, search->least_scale, search->scratch);
}

/* The likelihood ratio against one level. Of few values, most are spent on fitting. */
static double evidence(const struct search *search, const struct pt_stretches *apart,
                       double deviance)
{
    const struct pt_stretches joined = {1, {apart->bounds[0], apart->bounds[apart->count]}};
    double count = (double)(joined.bounds[1] - joined.bounds[0]);
    return fmax(0, fit(search, &joined).deviance - deviance) * count /
           (count + SPENT * (double)(apart->count - 1));
}

static void forget_around(struct search *search, size_t first, size_t last)
{
    for (size_t i = first ? first - 1 : 0; i <= last + 1 && i < search->stretches.len; i++) {
        search->stretches.at[i].pair = NAN;
        if (i >= first)
            search->stretches.at[i].cut = NAN;
    }
}

/* Returns the deviance at the best place for the cut, and moves `stretches` there. */
static double fit_at_best_place(const struct search *search, struct pt_stretches *stretches)
{
    for (int moves = 0;; moves++) {
        struct pt_noise_fit here = fit(search, stretches);
        size_t best = pt_noise_place_bound(search->values, stretches, &here, search->scratch);
        if (best == stretches->bounds[1] || moves == MOST_MOVES)
            return here.deviance;
        stretches->bounds[1] = best;
    }
}

static void move_cut(struct search *search, size_t index)
{
    struct stretch *after = &search->stretches.at[index], *before = after - 1;
    struct pt_stretches two = neighbours(before, 2);
    fit_at_best_place(search, &two);
    after->count += after->first - two.bounds[1];
    after->first = two.bounds[1];
    before->count = after->first - before->first;
}

static void remove_cuts(struct search *search, size_t index, size_t cuts)
{
    struct stretch *all = search->stretches.at, *last = &all[index + cuts - 1];
    all[index - 1].count = last->first + last->count - all[index - 1].first;
    search->stretches.len -= cuts;
    memmove(&all[index], last + 1, (search->stretches.len - index) * sizeof *all);
    forget_around(search, index - 1, index - 1);
}

/* False if every cut is needed. Single cuts go first, to leave more values to judge pairs by. */
static bool remove_weakest(struct search *search)
{
    size_t weakest_cut = 0, weakest_pair = 0;
    struct stretch *all = search->stretches.at;
    all->cut = all->pair = 0;
    for (size_t i = 1; i < search->stretches.len; i++) {
        if (isnan(all[i].cut)) {
            struct pt_stretches two = neighbours(&all[i - 1], 2);
            double deviance = fit_at_best_place(search, &two);
            all[i].cut = evidence(search, &two, deviance) - search->cut_needs;
        }
        weakest_cut = all[i].cut < all[weakest_cut].cut ? i : weakest_cut;
    }
    for (size_t i = 1; !weakest_cut && i + 1 < search->stretches.len; i++) {
        if (isnan(all[i].pair)) {
            struct pt_stretches three = neighbours(&all[i - 1], 3);
            all[i].pair =
                evidence(search, &three, fit(search, &three).deviance) - search->pair_needs;
        }
        weakest_pair = all[i].pair < all[weakest_pair].pair ? i : weakest_pair;
    }
    if (weakest_cut || weakest_pair)
        remove_cuts(search, weakest_cut + weakest_pair, weakest_cut ? 1 : 2);
    return weakest_cut || weakest_pair;
}

static struct pt_error *find(struct search *search, pt_bounds *bounds)
{
    PT_TRY(cut_quickly(search));
    while (remove_weakest(search))
        continue;
    for (size_t i = 1; i < search->stretches.len; i++)
        move_cut(search, i);
    PT_EACH (stretch, &search->stretches)
        PT_TRY(pt_vec_push(bounds, stretch->first));
    return pt_vec_push(bounds, search->count);
}

struct pt_error *pt_find_levels(const double *values, size_t count, double risk, double least_scale,
                                pt_bounds *bounds)
{
    /* One cut has about log(count) independent places, and a pair about `count`. */
    struct search search = {values,
                            count,
                            least_scale,
                            PER_LOG_RISK * log(log((double)count) / risk) + CUT_MARGIN,
                            PER_LOG_RISK * log((double)count / risk) + PAIR_MARGIN,
                            calloc(count, sizeof(double))};
    bounds->len = 0;
    struct pt_error *error = search.scratch ? find(&search, bounds) : pt_fail_memory();
    free(search.scratch);
    pt_vec_deinit(&search.stretches);
    return error;
}
