#include "lib/stats/periodic.h"

#include "lib/stats/median.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A peak has this many times the usual power, times the logarithm of the number of values. */
#define PEAK 3

enum {
    FEWEST_VALUES = 24,
    MOST_WAVES = 32,
    BESIDE = 12, /* frequencies on each side that a peak is compared with */
    HALVINGS = 7,
};

/* In place; `size` is a power of two. */
static void fourier(double complex *terms, size_t size)
{
    for (size_t i = 1, reversed = 0; i < size; i++) {
        size_t bit = size / 2;
        for (; reversed & bit; bit /= 2)
            reversed ^= bit;
        reversed |= bit;
        if (i < reversed) {
            double complex moved = terms[i];
            terms[i] = terms[reversed];
            terms[reversed] = moved;
        }
    }
    for (size_t half = 1; half < size; half *= 2) {
        double complex turn = cexp(-I * M_PI / (double)half);
        for (size_t start = 0; start < size; start += 2 * half) {
            double complex factor = 1;
            for (size_t i = start; i < start + half; i++, factor *= turn) {
                double complex odd = terms[i + half] * factor;
                terms[i + half] = terms[i] - odd;
                terms[i] += odd;
            }
        }
    }
}

struct search {
    size_t count, size;
    double fewest_cycles;
    double *rest;          /* the values, less the waves so far */
    double *power;         /* for each of size / 2 + 1 frequencies */
    double complex *terms; /* `size` of them */
};

/*
 * Whether a peak has more than so many `times` the usual power on one side, `direction` being 1 or
 * -1. The nearest frequency is part of the peak.
 */
static bool stands_out(const struct search *search, size_t peak, int direction, double times)
{
    double beside[BESIDE], spacing = (double)search->size / (double)search->count;
    size_t used = 0, low = 0;
    for (int i = 2; used < BESIDE; i++) {
        double index = rint((double)peak + direction * i * spacing);
        if (index < spacing / 2 || 2 * index > (double)search->size)
            break;
        beside[used] = search->power[(size_t)index];
        low += search->power[peak] > times * beside[used++];
    }
    /* Most peaks are noise, and counting rules them out sooner than a median. */
    return 2 * low >= used && search->power[peak] > (used ? times * pt_median(beside, used) : 0);
}

/* The strongest frequency that stands out, in radians from one value to the next; or 0. */
static double find_peak(const struct search *search)
{
    for (size_t i = 0; i < search->size; i++)
        search->terms[i] = i < search->count ? search->rest[i] : 0;
    fourier(search->terms, search->size);
    size_t last = search->size / 2, best = 0;
    double *power = search->power;
    for (size_t i = 0; i <= last; i++)
        power[i] = creal(search->terms[i] * conj(search->terms[i]));
    double needed = PEAK * log((double)search->count);
    size_t first =
        (size_t)ceil(search->fewest_cycles * (double)search->size / (double)search->count);
    for (size_t i = first; i <= last; i++) {
        bool is_peak = power[i] >= power[i - 1] && (i == last || power[i] >= power[i + 1]);
        if (is_peak && (!best || power[i] > power[best]) && stands_out(search, i, 1, needed) &&
            stands_out(search, i, -1, needed / 2))
            best = i;
    }
    return 2 * M_PI * (double)best / (double)search->size;
}

struct wave {
    double frequency, cosine, sine;
    double explained; /* of the sum of squares */
};

static struct wave fit_wave(const struct search *search, double frequency)
{
    double complex turn = cexp(I * frequency), at = 1, product = 0, doubled = 0;
    for (size_t i = 0; i < search->count; i++, at *= turn) {
        product += search->rest[i] * at;
        doubled += at * at;
    }
    /* At the highest frequency the sine is always 0. */
    double count = (double)search->count * (1 + 1e-6);
    double complex best =
        2 * (count * product - doubled * conj(product)) / (count * count - pow(cabs(doubled), 2));
    return (struct wave){frequency, creal(best), cimag(best), creal(best * conj(product))};
}

static struct wave fit_near(const struct search *search, double frequency)
{
    struct wave best = fit_wave(search, frequency);
    for (int halvings = 0; halvings < HALVINGS; halvings++) {
        double step = ldexp(M_PI / (double)search->size, -halvings), middle = best.frequency;
        for (int side = -1; side <= 1; side += 2) {
            struct wave wave = fit_wave(search, fmin(M_PI, middle + side * step));
            best = wave.explained > best.explained ? wave : best;
        }
    }
    return best;
}

static bool find_waves(const struct search *search, double *waves)
{
    int found = 0;
    for (double peak; found < MOST_WAVES && (peak = find_peak(search)) > 0; found++) {
        struct wave wave = fit_near(search, peak);
        double complex turn = cexp(I * wave.frequency), at = 1;
        for (size_t i = 0; i < search->count; i++, at *= turn) {
            double value = wave.cosine * creal(at) + wave.sine * cimag(at);
            waves[i] += value;
            search->rest[i] -= value;
        }
    }
    return found;
}

struct pt_error *pt_find_periodic(const double *values, size_t count, double fewest_cycles,
                                  double *waves, bool *found)
{
    memset(waves, 0, count * sizeof *waves);
    *found = false;
    if (count < FEWEST_VALUES)
        return NULL;
    struct search search = {count, 1, fewest_cycles};
    while (search.size < 2 * count)
        search.size *= 2;
    search.rest = malloc(count * sizeof *search.rest);
    search.power = calloc(search.size / 2 + 1, sizeof *search.power);
    search.terms = malloc(search.size * sizeof *search.terms);
    bool allocated = search.rest && search.power && search.terms;
    if (allocated) {
        memcpy(search.rest, values, count * sizeof *values);
        *found = find_waves(&search, waves);
    }
    free(search.rest);
    free(search.power);
    free(search.terms);
    return allocated ? NULL : pt_fail_memory();
}
