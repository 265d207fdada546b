#include "report/diff/band.h"

#include <math.h>

enum {
    FEWEST_INTERVALS = 5,
    FEWEST_BATCHES = 3,
    MOST_BATCHES = 12,
    MEMORIES_IN_BATCH = 8 /* a batch should be this many times as long as the series' memory */
};

static struct diff_batch merge(const struct diff_batch *slots, size_t from, size_t to)
{
    struct diff_batch sum = {0};
    for (size_t i = from; i < to; i++) {
        sum.amount += slots[i].amount;
        sum.seconds += slots[i].seconds;
    }
    return sum;
}

void diff_band_add(struct diff_band *band, double rate, double seconds)
{
    if (band->intervals >> band->doublings == DIFF_BAND_SLOTS) {
        for (size_t i = 0; i < DIFF_BAND_SLOTS; i++)
            band->slots[i] = merge(band->slots, 2 * i, PT_MIN(2 * i + 2, DIFF_BAND_SLOTS));
        band->doublings++;
    }
    struct diff_batch *slot = &band->slots[band->intervals++ >> band->doublings];
    slot->amount += rate * seconds;
    slot->seconds += seconds;
}

static size_t choose_batches(const struct diff_batch *slots, size_t used, double mean)
{
    double squares = 0, products = 0, last = 0;
    for (size_t i = 0; i < used; i++) {
        double excess = slots[i].amount - mean * slots[i].seconds;
        squares += excess * excess;
        products += excess * last;
        last = excess;
    }
    double correlation = squares > 0 ? fmax(0, products / squares) : 0;
    double independent = (double)used * (1 - correlation) / (1 + correlation);
    return (size_t)fmin(MOST_BATCHES, fmax(FEWEST_BATCHES, independent / MEMORIES_IN_BATCH));
}

struct diff_estimate diff_band_estimate(const struct diff_band *band)
{
    if (band->intervals < FEWEST_INTERVALS)
        return (struct diff_estimate){NAN, NAN, 0};
    size_t used = ((band->intervals - 1) >> band->doublings) + 1;
    struct diff_batch whole = merge(band->slots, 0, used);
    double mean = whole.amount / whole.seconds, squares = 0;
    size_t count = choose_batches(band->slots, used, mean);
    for (size_t i = 0; i < count; i++) {
        struct diff_batch batch = merge(band->slots, used * i / count, used * (i + 1) / count);
        double excess = batch.amount / batch.seconds - mean;
        squares += excess * excess * batch.seconds;
    }
    double freedom = (double)count - 1;
    return (struct diff_estimate){mean, squares / freedom / whole.seconds, freedom};
}
