#include "lib/stats/trend.h"

#include "lib/stats/changes.h"
#include "lib/stats/compare.h"
#include "lib/stats/median.h"
#include "lib/stats/running.h"

#include <string.h>

/* The accepted chance of a level, and of an outlier, in a series that is only noise. */
#define RISK 0.01
/* A little under 5%, because the noise is estimated without the outliers. */
#define BEYOND_INTERVAL 0.04
/* A jump is clear from this many times the noise. */
#define CLEAR 3
/* The median difference of two normal values, in standard deviations. */
#define MIDDLE_DIFFERENCE 0.9539
/* Values that differ by less than this share are equal but for rounding. */
#define FINEST 1e-11
/* Where the middle is put for pt_find_changes, in units of the noise. */
#define MIDDLE 100

enum {
    FEWEST_FREEDOM = 3
};

struct level {
    size_t first;
    bool found;            /* by pt_find_changes, so its step need not be clear */
    struct pt_stats stats; /* of its values that are not set aside */
};

struct fit {
    const struct pt_trend_series *series;
    size_t count;
    bool logarithms;
    double *compared, *scratch;
    bool *aside;        /* these may be outliers, and are no part of a level */
    double least_noise; /* what rounding to the grain gives */
    double squares, freedom;
    PT_VEC(struct level) levels;
};

static size_t end_of(const struct fit *fit, size_t level)
{
    return level + 1 < fit->levels.len ? fit->levels.at[level + 1].first : fit->count;
}

static double noise_of(const struct fit *fit)
{
    return fmax(fit->least_noise, sqrt(fit->squares / fmax(fit->freedom, 1)));
}

/* A time that the kernel counts in ticks keeps coming back to 0, and has such a tick as grain. */
static double find_grain(const struct fit *fit)
{
    const double *values = fit->series->values;
    size_t returns = 0;
    for (size_t i = 1; i < fit->count; i++)
        if (values[i] == 0 && values[i - 1] != 0)
            fit->scratch[returns++] = fabs(values[i - 1]);
    return fmax(fit->series->grain, returns > 1 ? 2 * pt_median(fit->scratch, returns) : 0);
}

static void prepare(struct fit *fit)
{
    const double *values = fit->series->values;
    double largest = 0;
    fit->logarithms = true;
    for (size_t i = 0; i < fit->count; i++) {
        /* Below the grain, a value may be any share of another by chance. */
        fit->logarithms &= values[i] > 0 && values[i] >= fit->series->grain;
        largest = fmax(largest, fabs(values[i]));
    }
    memcpy(fit->scratch, values, fit->count * sizeof *values);
    double middle = pt_median(fit->scratch, fit->count);
    double unit = fit->logarithms ? middle : largest > 0 ? largest : 1;
    for (size_t i = 0; i < fit->count; i++)
        fit->compared[i] = fit->logarithms ? log(values[i] / middle) : values[i] - middle;
    fit->least_noise =
        fmax(find_grain(fit) / sqrt(12), FINEST * unit) / (fit->logarithms ? middle : 1);
}

/* From the differences between neighbours, which a step or an outlier hardly moves. */
static double guess_noise(const struct fit *fit)
{
    for (size_t i = 1; i < fit->count; i++)
        fit->scratch[i - 1] = fabs(fit->compared[i] - fit->compared[i - 1]);
    /* The lower of two middle ones: an outlier among five values is in half of the differences. */
    double middle = pt_value_of_rank(fit->scratch, fit->count - 1, (fit->count - 2) / 2);
    return fmax(fit->least_noise, middle / MIDDLE_DIFFERENCE);
}

/* Sets `starts` where it finds a level, and sets single values aside. */
static struct pt_error *ask_detector(struct fit *fit, double noise, bool *starts)
{
    for (size_t i = 0; i < fit->count; i++)
        fit->scratch[i] = MIDDLE + fit->compared[i] / noise;
    const struct pt_change_search search = {fit->scratch, fit->count, RISK,
                                            2 * fit->least_noise / noise, .never_repeats = true};
    pt_found_changes changes = {0};
    struct pt_error *error = pt_find_changes(&search, &changes);
    PT_EACH (change, &changes) {
        if (change->shape != PT_SHIFT && change->end == change->first + 1)
            fit->aside[change->first] = true;
        else
            starts[change->first] = starts[change->end] = true;
    }
    pt_vec_deinit(&changes);
    return error;
}

static void set_lone_values_aside(struct fit *fit, double noise)
{
    const double *values = fit->compared;
    size_t kept = 0;
    for (size_t i = 0; i < fit->count; i++) {
        fit->aside[i] |= (!i || fabs(values[i] - values[i - 1]) > CLEAR * noise) &&
                         (i + 1 == fit->count || fabs(values[i] - values[i + 1]) > CLEAR * noise);
        kept += !fit->aside[i];
    }
    if (kept < FEWEST_FREEDOM)
        memset(fit->aside, 0, fit->count * sizeof *fit->aside);
}

static struct pt_error *propose_levels(struct fit *fit, double noise, const bool *starts)
{
    PT_TRY(pt_vec_push(&fit->levels, (struct level){0}));
    double before = NAN;
    bool found = false;
    for (size_t i = 0; i < fit->count; i++) {
        found |= starts[i];
        if (fit->aside[i])
            continue;
        if (!isnan(before) && (found || fabs(fit->compared[i] - before) > CLEAR * noise))
            PT_TRY(pt_vec_push(&fit->levels, (struct level){i, found}));
        before = fit->compared[i];
        found = false;
    }
    return NULL;
}

static void pool(struct fit *fit)
{
    fit->squares = fit->freedom = 0;
    PT_EACH (level, &fit->levels) {
        fit->squares += level->stats.squares;
        fit->freedom += level->stats.count - 1;
    }
}

static void measure_level(struct fit *fit, size_t k)
{
    struct level *level = &fit->levels.at[k];
    level->stats = (struct pt_stats){0};
    for (size_t i = level->first; i < end_of(fit, k); i++)
        if (!fit->aside[i])
            pt_stats_add(&level->stats, fit->compared[i]);
}

static void measure(struct fit *fit)
{
    for (size_t k = 0; k < fit->levels.len; k++)
        measure_level(fit, k);
    pool(fit);
}

/* Whether noise would hardly ever set two means so far apart, anywhere in the series. */
static bool differ(const struct fit *fit, struct pt_stats a, struct pt_stats b)
{
    double t = (a.mean - b.mean) / (noise_of(fit) * sqrt(1.0 / a.count + 1.0 / b.count));
    return fit->freedom > 0 && pt_t_test(t * t, fit->freedom) * (double)fit->count < RISK;
}

/* The level whose start is the least needed, or 0 if all are. */
static size_t find_weakest(const struct fit *fit)
{
    size_t weakest = 0;
    double least = INFINITY;
    for (size_t k = 1; k < fit->levels.len; k++) {
        const struct level *level = &fit->levels.at[k];
        struct pt_stats a = level[-1].stats, b = level->stats;
        double step = fabs(b.mean - a.mean), cost = step * step / (1.0 / a.count + 1.0 / b.count);
        if (cost < least &&
            (a.count < 2 || b.count < 2 || (!level->found && step < CLEAR * noise_of(fit)) ||
             !differ(fit, a, b))) {
            least = cost;
            weakest = k;
        }
    }
    return weakest;
}

/* Moves a level's start to where it leaves the least sum of squares. */
static void place(struct fit *fit, size_t k)
{
    struct level *level = &fit->levels.at[k];
    struct pt_stats a = level[-1].stats, b = level->stats;
    double count = a.count + b.count, mean = (a.mean * a.count + b.mean * b.count) / count;
    double seen = 0, sum = 0, best = 0;
    for (size_t i = level[-1].first; i < end_of(fit, k); i++) {
        if (fit->aside[i])
            continue;
        double explained = seen >= 2 && count - seen >= 2 ? sum * sum / (seen * (count - seen)) : 0;
        level->first = explained > best ? i : level->first;
        best = fmax(best, explained);
        sum += fit->compared[i] - mean;
        seen++;
    }
    measure_level(fit, k - 1);
    measure_level(fit, k);
}

static void prune(struct fit *fit)
{
    for (size_t k; (k = find_weakest(fit));) {
        struct level *level = &fit->levels.at[k];
        memmove(level, level + 1, (--fit->levels.len - k) * sizeof *level);
        measure_level(fit, k - 1);
        pool(fit);
    }
}

static bool is_far(const struct fit *fit, size_t i, const struct level *level)
{
    return differ(fit, (struct pt_stats){1, fit->compared[i]}, level->stats);
}

/* Takes back the values that fit their level, or the next if they are just before it. */
static bool take_back(struct fit *fit)
{
    bool any = false;
    for (size_t k = 0; k < fit->levels.len; k++) {
        struct level *level = &fit->levels.at[k];
        bool at_end = k + 1 < fit->levels.len;
        for (size_t i = end_of(fit, k); i-- > level->first;) {
            at_end &= fit->aside[i];
            bool joins_next = at_end && is_far(fit, i, level) && !is_far(fit, i, level + 1);
            if (joins_next)
                level[1].first = i;
            if (fit->aside[i] && (joins_next || !is_far(fit, i, level))) {
                fit->aside[i] = false;
                any = true;
            }
        }
    }
    return any;
}

static struct pt_error *find_levels(struct fit *fit, bool *starts)
{
    prepare(fit);
    double noise = 0;
    if (fit->count >= PT_TREND_FEWEST) {
        noise = guess_noise(fit);
        PT_TRY(ask_detector(fit, noise, starts));
        set_lone_values_aside(fit, noise);
    }
    PT_TRY(propose_levels(fit, noise > 0 ? noise : INFINITY, starts));
    do {
        measure(fit);
        prune(fit);
        for (size_t k = 1; k < fit->levels.len; k++)
            place(fit, k);
        pool(fit);
    } while (take_back(fit));
    return NULL;
}

/* Deinit even after a failure. The series is not empty. */
static struct pt_error *fit_init(struct fit *fit, const struct pt_trend_series *series)
{
    size_t count = series->count;
    *fit = (struct fit){series, count, .compared = calloc(2 * count, sizeof(double)),
                        .aside = calloc(2 * count + 1, sizeof(bool))};
    if (!fit->compared || !fit->aside)
        return pt_fail_memory();
    fit->scratch = fit->compared + count;
    return find_levels(fit, fit->aside + count);
}

static void fit_deinit(struct fit *fit)
{
    free(fit->compared);
    free(fit->aside);
    pt_vec_deinit(&fit->levels);
}

static double mean_of(const struct fit *fit, size_t k)
{
    struct pt_stats stats = {0};
    for (size_t i = fit->levels.at[k].first; i < end_of(fit, k); i++)
        if (!fit->aside[i])
            pt_stats_add(&stats, fit->series->values[i]);
    return stats.mean;
}

static bool knows_noise(const struct fit *fit)
{
    return fit->count >= PT_TREND_FEWEST && fit->freedom >= FEWEST_FREEDOM &&
           isfinite(fit->squares);
}

static double noise_in_percent(const struct fit *fit)
{
    double noise = 100 * sqrt(fit->squares / fit->freedom);
    return fit->logarithms || noise == 0 ? noise : noise / fabs(mean_of(fit, fit->levels.len - 1));
}

static struct pt_trend_point step_to(double from, double to)
{
    return (struct pt_trend_point){to > from ? PT_TREND_UP : PT_TREND_DOWN, to,
                                   pt_change_pct(from, to)};
}

static void describe_level(const struct fit *fit, size_t k, struct pt_trend_point *points)
{
    const double *values = fit->series->values;
    size_t first = fit->levels.at[k].first;
    double level = mean_of(fit, k);
    for (size_t i = first; i < end_of(fit, k); i++)
        points[i] = fit->aside[i] ? (struct pt_trend_point){PT_TREND_OUTLIER, level,
                                                            pt_change_pct(level, values[i])}
                                  : (struct pt_trend_point){PT_TREND_STEADY, level, NAN};
    if (!k)
        return;
    struct pt_trend_point *last = &points[first - 1];
    /* A lone value on the way from one level to the next is a step of its own. */
    if (fit->aside[first - 1] &&
        (values[first - 1] - last->level) * (level - values[first - 1]) > 0)
        *last = step_to(last->level, values[first - 1]);
    points[first] = step_to(last->level, level);
}

struct pt_error *pt_trend_find(const struct pt_trend_series *series, struct pt_trend_point *points,
                               double *noise_pct)
{
    *noise_pct = NAN;
    if (!series->count)
        return NULL;
    struct fit fit;
    struct pt_error *error = fit_init(&fit, series);
    for (size_t k = 0; !error && k < fit.levels.len; k++)
        describe_level(&fit, k, points);
    if (!error && knows_noise(&fit))
        *noise_pct = noise_in_percent(&fit);
    fit_deinit(&fit);
    return error;
}

/* The value that Student's t exceeds with this chance. */
static double t_beyond(double chance, double freedom)
{
    double t = 0;
    for (int power = 4; power > -30; power--) {
        double higher = t + ldexp(1, power);
        t = pt_t_test(higher * higher, freedom) / 2 > chance ? higher : t;
    }
    return t;
}

/*
 * How far noise takes a further value from the last level, up (1) or down (-1). That is Student's
 * prediction, or as far as earlier values went if the noise is lopsided.
 */
static double reach(const struct fit *fit, int direction)
{
    size_t count = 0;
    for (size_t k = 0; k < fit->levels.len; k++)
        for (size_t i = fit->levels.at[k].first; i < end_of(fit, k); i++)
            if (!fit->aside[i])
                fit->scratch[count++] =
                    direction * (fit->compared[i] - fit->levels.at[k].stats.mean);
    size_t beyond = (size_t)(BEYOND_INTERVAL * (double)count);
    double seen = pt_value_of_rank(fit->scratch, count, count - 1 - beyond);
    double share = 1 + 1.0 / fit->levels.at[fit->levels.len - 1].stats.count;
    double predicted = t_beyond(BEYOND_INTERVAL, fit->freedom) * noise_of(fit) * sqrt(share);
    /* Only a value beyond the earlier ones is unusual, and one that equals them is not. */
    bool exact = fit->squares == 0 && !fit->series->rounded;
    return exact ? 0 : fmax(predicted, seen + fit->least_noise / 2);
}

static double without_noise(const struct fit *fit, double value, int direction)
{
    double distance = direction * reach(fit, direction);
    return fit->logarithms ? value * exp(-distance) : value - distance;
}

struct pt_error *pt_trend_compare(const struct pt_trend_series *series, double value,
                                  struct pt_trend_step *step)
{
    *step = (struct pt_trend_step){0};
    if (!series->count)
        return NULL;
    struct fit fit;
    struct pt_error *error = fit_init(&fit, series);
    if (!error && knows_noise(&fit)) {
        size_t last = fit.levels.len - 1;
        double level = mean_of(&fit, last);
        *step = (struct pt_trend_step){true,
                                       noise_in_percent(&fit),
                                       fit.levels.at[last].stats.count,
                                       pt_change_pct(level, value),
                                       pt_change_pct(level, without_noise(&fit, value, 1)),
                                       pt_change_pct(level, without_noise(&fit, value, -1))};
    }
    fit_deinit(&fit);
    return error;
}
