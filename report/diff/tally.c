#include "report/diff/tally.h"

#include <string.h>

/* perf prints a spread in hundredths of a percent, so "0.00%" can be up to this. */
#define PRINTED_SPREAD 0.00005
/* A run lies out if it is this many robust standard deviations, and this share, off the median. */
#define OUTLIER_DEVIATIONS 7
#define OUTLIER_SHARE 0.02
#define MAD_TO_STDDEV 1.4826

enum {
    FEWEST_FOR_OUTLIERS = 5
};

void diff_tally_deinit(struct diff_tally *tally)
{
    pt_vec_deinit(&tally->sample.values);
    free(tally->band);
    free(tally->reason);
}

static void pool(struct pt_stats *stats, double mean, uint32_t runs, double stderr_of_mean)
{
    double step = mean - stats->mean, before = stats->count;
    stats->count += runs;
    stats->mean += step * ((double)runs / stats->count);
    stats->squares += stderr_of_mean * stderr_of_mean * runs * (runs - 1) +
                      step * step * before * runs / stats->count;
}

struct pt_error *diff_tally_add(struct diff_tally *tally, const struct pt_cell *cell, double factor,
                                const struct diff_origin *origin)
{
    double value = cell->value * factor;
    if (!pt_cell_has_value(cell) || !isfinite(value)) {
        tally->absence = PT_MAX(cell->status, PT_NOT_COUNTED);
        return NULL;
    }
    tally->partial |= cell->status == PT_PARTIAL;
    if (cell->status == PT_PARTIAL && cell->reason && !tally->reason &&
        !(tally->reason = strdup(cell->reason)))
        return pt_fail_memory();
    tally->cut_short |= origin->cut_short;
    tally->uncounted = fmax(tally->uncounted, 1 - cell->coverage);
    pt_stats_add(&tally->values, value);
    if (origin->summary) {
        tally->spreadless |= cell->stderr_of_mean < 0 || origin->summary_runs > 1 << 20;
        tally->guessed |= !origin->summary_runs;
        /* Two runs are the fewest that have a spread, and so the cautious guess. */
        pool(&tally->pooled, value, origin->summary_runs ? origin->summary_runs : 2,
             cell->stderr_of_mean * factor);
        double half_digit = cell->exact ? 0.5 * factor * pow(10, -cell->decimals) : 0;
        tally->rounding = fmax(tally->rounding, fmax(half_digit, fabs(value) * PRINTED_SPREAD));
    } else {
        pool(&tally->pooled, value, 1, 0);
    }
    return pt_vec_push(&tally->sample.values, (struct diff_value){value, origin->run, false});
}

const char *diff_tally_flaw(const struct diff_tally *tally)
{
    if (tally->cut_short)
        return "has an unfinished run";
    if (tally->partial)
        return "lacks some counts";
    return tally->absence && tally->values.count ? "has no value in some runs" : NULL;
}

static bool can_pool(const struct diff_tally *tally)
{
    return !tally->spreadless && (!tally->guessed || tally->values.count == 1);
}

struct diff_estimate diff_tally_estimate(const struct diff_tally *tally,
                                         enum diff_evidence *evidence)
{
    const struct pt_stats *stats = can_pool(tally) ? &tally->pooled : &tally->values;
    struct diff_estimate estimate = {stats->count ? stats->mean : NAN, NAN, stats->count - 1.0};
    *evidence = DIFF_BETWEEN_RUNS;
    if (stats->count > 1) {
        estimate.variance = stats->squares / estimate.freedom / stats->count;
        if (estimate.variance < tally->rounding * tally->rounding)
            estimate.variance = tally->rounding * tally->rounding;
    } else if (stats->count && tally->band) {
        /* The mean of a metric's intervals is not quite the metric of the whole. */
        struct diff_estimate band = diff_band_estimate(tally->band);
        double scale = band.mean != 0 ? estimate.mean / band.mean : 1;
        estimate.variance = band.variance * scale * scale;
        estimate.freedom = band.freedom;
        *evidence = DIFF_WITHIN_RUN;
    }
    if (!isfinite(estimate.variance))
        *evidence = DIFF_NO_EVIDENCE;
    return estimate;
}

static int by_size(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double median(double *numbers, size_t count)
{
    qsort(numbers, count, sizeof *numbers, by_size);
    return (numbers[count / 2] + numbers[(count - 1) / 2]) / 2;
}

static struct pt_error *mark_outliers(struct diff_value *values, size_t count)
{
    double *numbers = calloc(count, sizeof *numbers);
    if (!numbers)
        return pt_fail_memory();
    for (size_t i = 0; i < count; i++)
        numbers[i] = values[i].value;
    double middle = median(numbers, count);
    for (size_t i = 0; i < count; i++)
        numbers[i] = fabs(numbers[i] - middle);
    double spread = MAD_TO_STDDEV * median(numbers, count);
    free(numbers);
    /* Small counts are often all equal; one or two more is then no sign of anything. */
    if (spread == 0 && middle == floor(middle))
        spread = 1;
    for (size_t i = 0; i < count; i++)
        values[i].outlier = fabs(values[i].value - middle) >
                            fmax(OUTLIER_DEVIATIONS * spread, OUTLIER_SHARE * fabs(middle));
    return NULL;
}

static int by_run(const void *left, const void *right)
{
    const struct diff_value *a = left, *b = right;
    return (a->run > b->run) - (a->run < b->run);
}

struct pt_error *diff_tally_finish(struct diff_tally *tally)
{
    const struct pt_stats *stats = can_pool(tally) ? &tally->pooled : &tally->values;
    struct diff_sample *sample = &tally->sample;
    sample->runs = tally->guessed ? 0 : tally->pooled.count;
    sample->mean = stats->count ? stats->mean : NAN;
    sample->stddev = sample->runs > 1 && can_pool(tally) ? pt_stats_stddev(stats) : NAN;
    if (sample->values.len > 1)
        qsort(sample->values.at, sample->values.len, sizeof *sample->values.at, by_run);
    return sample->values.len < FEWEST_FOR_OUTLIERS
               ? NULL
               : mark_outliers(sample->values.at, sample->values.len);
}
