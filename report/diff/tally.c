#include "report/diff/tally.h"

#include "lib/base/parse.h"
#include "lib/stats/batch_means.h"
#include "lib/stats/median.h"
#include "lib/stats/outliers.h"

#include <string.h>

/* perf prints a spread in hundredths of a percent, so "0.00%" can be up to this. */
#define PRINTED_SPREAD 0.00005

enum {
    INTERVAL_SLOTS = 128
};

void diff_tally_deinit(struct diff_tally *tally)
{
    pt_vec_deinit(&tally->sample.values);
    diff_tally_end_intervals(tally);
    free(tally->reason);
}

struct pt_error *diff_tally_add_interval(struct diff_tally *tally, const struct pt_frame *frame,
                                         double rate)
{
    if (!tally->intervals) {
        if (!(tally->intervals = malloc(sizeof *tally->intervals)))
            return pt_fail_memory();
        *tally->intervals = (struct pt_store){.most_slots = INTERVAL_SLOTS, .by_count = true};
    }
    double seconds = (double)frame->duration_ns / PT_SECOND;
    return pt_store_add_point(tally->intervals, (struct pt_span){frame->start_ns, frame->end_ns},
                              (struct pt_point){rate, rate, rate * seconds, seconds});
}

void diff_tally_end_intervals(struct diff_tally *tally)
{
    if (!tally->intervals)
        return;
    struct pt_batch batches[INTERVAL_SLOTS];
    size_t count = 0;
    PT_EACH (row, &tally->intervals->rows)
        PT_EACH (point, &row->points)
            batches[count++] = (struct pt_batch){point->sum, point->seconds};
    tally->within_run = pt_batch_means(batches, count);
    pt_store_deinit(tally->intervals);
    free(tally->intervals);
    tally->intervals = NULL;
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
        pt_stats_pool(&tally->pooled, value, origin->summary_runs ? origin->summary_runs : 2,
                      cell->stderr_of_mean * factor);
        double half_digit = cell->exact ? 0.5 * factor * pow(10, -cell->decimals) : 0;
        tally->rounding = fmax(tally->rounding, fmax(half_digit, fabs(value) * PRINTED_SPREAD));
    } else {
        pt_stats_pool(&tally->pooled, value, 1, 0);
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

struct pt_estimate diff_tally_estimate(const struct diff_tally *tally, enum diff_evidence *evidence)
{
    const struct pt_stats *stats = can_pool(tally) ? &tally->pooled : &tally->values;
    struct pt_estimate estimate = {stats->count ? stats->mean : NAN, NAN, stats->count - 1.0};
    *evidence = DIFF_BETWEEN_RUNS;
    if (stats->count > 1) {
        estimate.variance = stats->squares / estimate.freedom / stats->count;
        if (estimate.variance < tally->rounding * tally->rounding)
            estimate.variance = tally->rounding * tally->rounding;
    } else if (stats->count && tally->within_run.freedom) {
        /* The mean of a metric's intervals is not quite the metric of the whole. */
        const struct pt_estimate *within = &tally->within_run;
        double scale = within->mean != 0 ? estimate.mean / within->mean : 1;
        estimate.variance = within->variance * scale * scale;
        estimate.freedom = within->freedom;
        *evidence = DIFF_WITHIN_RUN;
    }
    if (!isfinite(estimate.variance))
        *evidence = DIFF_NO_EVIDENCE;
    return estimate;
}

bool diff_tally_compare(const struct diff_tally sides[DIFF_SIDES], struct pt_change *change,
                        enum diff_evidence *evidence)
{
    enum diff_evidence base, new;
    const struct pt_estimate estimates[] = {diff_tally_estimate(&sides[DIFF_BASE], &base),
                                            diff_tally_estimate(&sides[DIFF_NEW], &new)};
    *evidence = base && new ? PT_MAX(base, new) : DIFF_NO_EVIDENCE;
    *change = pt_compare(estimates[DIFF_BASE], estimates[DIFF_NEW]);
    return isfinite(estimates[DIFF_BASE].mean) && isfinite(estimates[DIFF_NEW].mean);
}

static struct pt_error *describe_values(struct diff_sample *sample)
{
    struct diff_value *values = sample->values.at;
    size_t count = sample->values.len;
    double *numbers = calloc(count, sizeof *numbers);
    if (!numbers)
        return pt_fail_memory();
    for (size_t i = 0; i < count; i++)
        numbers[i] = values[i].value;
    sample->median = pt_median(numbers, count);
    struct pt_usual_range usual = pt_usual_range(numbers, count);
    free(numbers);
    for (size_t i = 0; i < count; i++)
        values[i].outlier = fabs(values[i].value - usual.middle) > usual.distance;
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
    sample->not_counted = tally->absence;
    sample->runs = tally->guessed ? 0 : tally->pooled.count;
    sample->median = sample->mean = stats->count ? stats->mean : NAN;
    sample->stddev = sample->runs > 1 && can_pool(tally) ? pt_stats_stddev(stats) : NAN;
    if (sample->values.len < 2)
        return NULL;
    qsort(sample->values.at, sample->values.len, sizeof *sample->values.at, by_run);
    return describe_values(sample);
}

void diff_pairing_update(struct diff_pairing *pairing, const struct diff_tally sides[DIFF_SIDES])
{
    const struct diff_sample *bases = &sides[DIFF_BASE].sample, *news = &sides[DIFF_NEW].sample;
    size_t *next = pairing->next;
    while (next[DIFF_BASE] < bases->values.len && next[DIFF_NEW] < news->values.len) {
        const struct diff_value *base = &bases->values.at[next[DIFF_BASE]];
        const struct diff_value *new = &news->values.at[next[DIFF_NEW]];
        if (base->run == new->run)
            pt_pairs_add(&pairing->pairs, base->value, new->value);
        next[DIFF_BASE] += base->run <= new->run;
        next[DIFF_NEW] += new->run <= base->run;
    }
}
