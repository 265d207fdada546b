#include "lib/stats/changes.h"

#include "lib/stats/excursions.h"
#include "lib/stats/median.h"
#include "lib/stats/periodic.h"
#include "lib/stats/shapes.h"

#include <math.h>
#include <string.h>

/* Values that differ by less than this share are as good as equal. */
#define FINEST 1e-4
/* Values beyond this many times their spread say nothing of waves, or of the shape of the noise. */
#define WILD 4
/* Even noise reaches further one way by chance, but not by this much over the root of the count. */
#define SKEW 7
#define MOST_SKEW 5
#define PLATEAU 3 /* times as high as the top tenth of the noise */
#define FEWEST_CYCLES 2.7

enum {
    FEWEST_VALUES = 6,
    MOST_ROUNDS = 3,
    FEWEST_FOR_SKEW = 50,
    BLOCK = 7,          /* values that are taken to share a level, to see the shape of the noise */
    MANY_ALIKE = 6,     /* so many bursts of one size are usual, if most come at even gaps */
    FEWEST_REGULAR = 3, /* and so many, if they all come like clockwork */
    OFTEN_ONE_IN = 15,  /* or, however they come, one for every so many values */
    ALIKE_ONE_IN = 8,   /* bursts that dwarf the level are alike within this factor */
};

/* The arrays each have one number for each value. */
struct series {
    const struct pt_change_search *search;
    double least_scale; /* of the noise */
    double middle, knee, lowest;
    double *compressed; /* the values, as they are compared */
    double *waves, *steady, *scratch;
    size_t *indexes;
    pt_bounds bounds;
};

/*
 * Noise mostly grows with the level. So values far above the middle are compared by their
 * logarithm, which keeps a burst from being cut into many. The curve is straight from `lowest`
 * down.
 */
static double compress(const struct series *series, double excess)
{
    double knee = series->knee, curved = fmax(excess, series->lowest);
    return knee * log1p(curved / knee) + (excess - curved) * knee / (knee + curved);
}

/* Sets `scratch` to the noise around the usual level, and returns the number of its values. */
static size_t find_usual_noise(struct series *series, double spread, double *highest_level)
{
    size_t all = series->search->count, blocks = (all + BLOCK - 1) / BLOCK, count = 0;
    *highest_level = series->middle;
    for (size_t k = 0; k < blocks; k++) {
        size_t first = k * all / blocks, length = (k + 1) * all / blocks - first;
        double *block = series->scratch + count;
        memcpy(block, series->search->values + first, length * sizeof *block);
        double level = pt_median(block, length);
        for (size_t i = 0; i < length; i++)
            block[i] -= level;
        *highest_level = fmax(*highest_level, level);
        count += fabs(level - series->middle) <= WILD * spread ? length : 0;
    }
    return count;
}

/*
 * Noise that reaches further up than down gets the curve that evens out its tenths. But that would
 * flatten a plateau, which no noise makes.
 */
static void allow_for_skew(struct series *series, double spread)
{
    double highest;
    size_t count = find_usual_noise(series, spread, &highest);
    if (count < FEWEST_FOR_SKEW)
        return;
    double down = -pt_value_of_rank(series->scratch, count, count / 10);
    double up = pt_value_of_rank(series->scratch, count, count - 1 - count / 10);
    if (down < 4 * series->least_scale || up < (1 + SKEW / sqrt((double)count)) * down ||
        highest - series->middle > PLATEAU * up)
        return;
    up = fmin(up, MOST_SKEW * down);
    series->knee = fmin(series->knee, down * up / (up - down));
    series->lowest = -down;
}

/* A fixed stand-in for noise, with a standard deviation of 1. */
static double dither(size_t index)
{
    uint64_t bits = (index + 1) * 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return sqrt(6) * ((double)(bits >> 32) - (double)(bits & UINT32_MAX)) / 0x1p32;
}

/* Equal values would look like a series without any noise, so they are moved apart a little. */
static void prepare(struct series *series)
{
    const double *values = series->search->values;
    size_t count = series->search->count;
    memcpy(series->scratch, values, count * sizeof *values);
    series->middle = pt_median(series->scratch, count);
    double spread = pt_median_spread(series->scratch, count, series->middle), largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = fmax(largest, fabs(values[i]));
    double finest = FINEST * (series->middle != 0 ? fabs(series->middle) : largest);
    double added = fmax(series->search->grain / 2, finest);
    series->least_scale = added / 2;
    series->knee = 2 * fabs(series->middle) + 3 * spread + 10 * added;
    allow_for_skew(series, spread);
    for (size_t i = 0; i < count; i++)
        series->compressed[i] = compress(series, values[i] - series->middle) + added * dither(i);
}

/* Sets `steady` to the distance of each value from its stretch's level. */
static void take_levels_out(struct series *series, const double *values)
{
    for (size_t k = 0; k + 1 < series->bounds.len; k++) {
        size_t first = series->bounds.at[k], end = series->bounds.at[k + 1];
        for (size_t i = first; i < end; i++)
            series->scratch[i] = values[i] - series->waves[i];
        double level = pt_median(series->scratch + first, end - first);
        for (size_t i = first; i < end; i++)
            series->steady[i] = values[i] - level;
    }
}

static struct pt_error *find_waves(struct series *series, bool *found)
{
    size_t count = series->search->count;
    take_levels_out(series, series->compressed);
    memcpy(series->scratch, series->steady, count * sizeof *series->scratch);
    double limit = WILD * pt_median_spread(series->scratch, count, 0), mean = 0;
    for (size_t i = 0; i < count; i++) {
        series->steady[i] = fmax(-limit, fmin(limit, series->steady[i]));
        mean += series->steady[i] / (double)count;
    }
    for (size_t i = 0; i < count; i++)
        series->steady[i] -= mean;
    double cycles = series->search->keeps_regular ? MANY_ALIKE + 0.5 : FEWEST_CYCLES;
    return pt_find_periodic(series->steady, count, cycles, series->waves, found);
}

static struct pt_error *find_levels(struct series *series, size_t count)
{
    return pt_find_levels(series->steady, count, series->search->risk, series->least_scale,
                          &series->bounds);
}

/* Where one cut would explain the most. */
static size_t best_single_cut(const double *values, size_t count)
{
    double total = 0, sum = 0, best = -1;
    size_t cut = 0;
    for (size_t i = 0; i < count; i++)
        total += values[i];
    for (size_t i = 1; i < count; i++) {
        sum += values[i - 1] - total / (double)count;
        double explained = sum * sum / ((double)i * (double)(count - i));
        cut = explained > best ? i : cut;
        best = fmax(best, explained);
    }
    return cut;
}

/* Waves and levels hide and distort each other, so each is sought without the other, in turn. */
static struct pt_error *separate(struct series *series)
{
    size_t count = series->search->count;
    const size_t first_guess[] = {0, best_single_cut(series->compressed, count), count};
    for (size_t i = 0; i < PT_COUNT(first_guess); i++)
        PT_TRY(pt_vec_push(&series->bounds, first_guess[i]));
    bool had_waves = true;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        bool has_waves = false;
        if (!series->search->never_repeats)
            PT_TRY(find_waves(series, &has_waves));
        for (size_t i = 0; i < count; i++)
            series->steady[i] = series->compressed[i] - series->waves[i];
        if (!has_waves && !had_waves)
            break;
        PT_TRY(find_levels(series, count));
        had_waves = has_waves;
    }
    return pt_cut_out_excursions(series->steady, series->search->risk, series->least_scale,
                                 &series->bounds);
}

/* Moves the values that are in no burst or dip to the front, and returns their number. */
static size_t leave_out_bursts(struct series *series, const pt_found_changes *changes)
{
    size_t kept = 0, end = 0;
    const struct pt_found_change *next = changes->at;
    for (size_t i = 0; i < series->search->count; i++) {
        for (; next < changes->at + changes->len && next->first <= i; next++)
            end = next->shape == PT_SHIFT ? end : PT_MAX(end, next->end);
        series->indexes[kept] = i;
        series->scratch[kept] = series->search->values[i];
        series->steady[kept] = series->steady[i];
        kept += i >= end;
    }
    series->indexes[kept] = series->search->count;
    return kept;
}

/* From places among the values that were kept, to the longest part that no burst interrupts. */
static void find_usual_part(const size_t *indexes, struct pt_found_change *change)
{
    size_t first = change->usual_first, end = change->usual_end;
    change->usual_first = change->usual_end = 0;
    for (size_t i = first; i < end; i++) {
        if (indexes[i] - indexes[first] != i - first)
            first = i;
        if (i + 1 - first >= change->usual_end - change->usual_first) {
            change->usual_first = indexes[first];
            change->usual_end = indexes[i] + 1;
        }
    }
}

/* Bursts leave short stretches between them, in which a small shift does not show. */
static struct pt_error *look_between_bursts(struct series *series, pt_found_changes *changes)
{
    size_t count = leave_out_bursts(series, changes), bursts = 0;
    if (count == series->search->count || count < FEWEST_VALUES)
        return NULL;
    pt_found_changes more = {0};
    struct pt_error *error = find_levels(series, count);
    error = error ? error : pt_find_shapes(series->scratch, series->steady, &series->bounds, &more);
    PT_EACH (change, changes)
        if (change->shape != PT_SHIFT)
            changes->at[bursts++] = *change;
    changes->len = bursts;
    PT_EACH (change, &more) {
        const size_t *indexes = series->indexes;
        change->first = indexes[change->first];
        change->end =
            change->shape == PT_SHIFT ? indexes[change->end] : indexes[change->end - 1] + 1;
        find_usual_part(indexes, change);
        error = error ? error : pt_vec_push(changes, *change);
    }
    pt_vec_deinit(&more);
    return error;
}

/* Where the series is as far out, for as long, as in one burst or dip. */
struct occurrences {
    size_t count, first, last, shortest_gap, longest_gap;
    size_t gaps[2], even_gaps; /* the last two, and how many were like one of the two before them */
    double lowest, highest;    /* of their heights */
};

static void add_gap(struct occurrences *found, size_t gap)
{
    bool is_even = false;
    for (size_t i = 0; i < PT_COUNT(found->gaps); i++)
        is_even |= PT_MAX(gap, found->gaps[i]) - PT_MIN(gap, found->gaps[i]) <= 1 + gap / 10;
    found->even_gaps += is_even;
    found->gaps[1] = found->gaps[0];
    found->gaps[0] = gap;
    found->shortest_gap = PT_MIN(found->shortest_gap, gap);
    found->longest_gap = PT_MAX(found->longest_gap, gap);
}

/* `sums` are running totals of the distance from the usual level. */
static struct occurrences find_alike(const double *sums, size_t count, size_t length, double limit)
{
    struct occurrences found = {.shortest_gap = count, .lowest = INFINITY};
    for (size_t i = 0; i + length < count; i++) {
        double highest = 0;
        size_t peak = i;
        for (; i + length < count && (sums[i + length] - sums[i]) / limit >= 1; i++) {
            double height = (sums[i + length] - sums[i]) / limit;
            peak = height > highest ? i : peak;
            highest = fmax(highest, height);
        }
        if (highest == 0)
            continue;
        if (found.count++)
            add_gap(&found, peak - found.last);
        else
            found.first = peak;
        found.last = peak;
        found.lowest = fmin(found.lowest, highest);
        found.highest = fmax(found.highest, highest);
    }
    return found;
}

/* Sets its `alike` too. */
static bool is_usual(const struct series *series, struct pt_found_change *change,
                     const double *sums)
{
    size_t count = series->search->count, length = change->end - change->first;
    double own = sums[change->end] - sums[change->first];
    double dwarfed = own - (double)length * series->knee * log(ALIKE_ONE_IN);
    struct occurrences alike =
        find_alike(sums, count + 1, length, own > 0 ? fmax(own / 2, dwarfed) : own / 2);
    size_t slack = 2 + alike.shortest_gap / 20, gap = alike.longest_gap + slack;
    bool regular = alike.count >= FEWEST_REGULAR && alike.highest <= 1.5 * alike.lowest &&
                   alike.longest_gap <= alike.shortest_gap + slack && alike.first <= gap &&
                   count - alike.last <= gap + length;
    change->is_regular = regular && series->search->keeps_regular && alike.count <= MANY_ALIKE;
    if (alike.count < MANY_ALIKE || change->is_regular)
        return regular && !change->is_regular;
    change->alike = alike.count;
    bool is_even = 3 * alike.even_gaps >= 2 * (alike.count - 2);
    /* It is news that they have begun. */
    if (is_even && alike.first > 3 * gap && change->first < alike.first + length)
        return false;
    return is_even || alike.count * PT_MAX(OFTEN_ONE_IN, 4 * length) > count;
}

static int by_start(const void *left, const void *right)
{
    const struct pt_found_change *a = left, *b = right;
    return a->first != b->first ? (a->first > b->first) - (a->first < b->first)
                                : (a->end < b->end) - (a->end > b->end);
}

/* Running totals of the distance from the level between two shifts, as that of a bare series. */
static struct pt_error *add_up_excess(struct series *series, const pt_found_changes *changes,
                                      double *sums)
{
    size_t count = series->search->count;
    series->bounds.len = 1;
    PT_EACH (change, changes)
        if (change->shape == PT_SHIFT)
            PT_TRY(pt_vec_push(&series->bounds, change->first));
    PT_TRY(pt_vec_push(&series->bounds, count));
    memset(series->waves, 0, count * sizeof *series->waves);
    take_levels_out(series, series->compressed);
    sums[0] = 0;
    for (size_t i = 0; i < count; i++)
        sums[i + 1] = sums[i] + series->steady[i];
    return NULL;
}

static double noise_around(const struct series *series, const struct pt_found_change *change)
{
    size_t count = change->usual_end - change->usual_first;
    memcpy(series->scratch, series->search->values + change->usual_first, count * sizeof(double));
    return fmax(2 * series->least_scale,
                pt_median_spread(series->scratch, count, pt_median(series->scratch, count)));
}

static struct pt_error *find(struct series *series, double *sums, pt_found_changes *changes)
{
    prepare(series);
    if (series->least_scale == 0)
        return NULL;
    PT_TRY(separate(series));
    PT_TRY(pt_find_shapes(series->search->values, series->steady, &series->bounds, changes));
    if (!changes->len)
        return NULL;
    qsort(changes->at, changes->len, sizeof *changes->at, by_start);
    PT_TRY(look_between_bursts(series, changes));
    qsort(changes->at, changes->len, sizeof *changes->at, by_start);
    PT_TRY(add_up_excess(series, changes, sums));
    size_t kept = 0;
    PT_EACH (change, changes) {
        if (change->shape != PT_SHIFT && !series->search->never_repeats &&
            is_usual(series, change, sums))
            continue;
        change->noise = noise_around(series, change);
        changes->at[kept++] = *change;
    }
    changes->len = kept;
    return NULL;
}

struct pt_error *pt_find_changes(const struct pt_change_search *search, pt_found_changes *changes)
{
    size_t count = search->count;
    changes->len = 0;
    if (count < FEWEST_VALUES)
        return NULL;
    double *arrays = calloc(5 * count + 1, sizeof *arrays);
    if (!arrays)
        return pt_fail_memory();
    struct series series = {search, .compressed = arrays, .waves = arrays + count,
                            .steady = arrays + 2 * count, .scratch = arrays + 3 * count};
    series.indexes = calloc(count + 1, sizeof *series.indexes);
    struct pt_error *error =
        series.indexes ? find(&series, arrays + 4 * count, changes) : pt_fail_memory();
    free(series.indexes);
    pt_vec_deinit(&series.bounds);
    free(arrays);
    return error;
}
