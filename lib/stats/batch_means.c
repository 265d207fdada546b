#include "lib/stats/batch_means.h"

#include <math.h>

enum {
    FEWEST_INTERVALS = 5,
    FEWEST_BATCHES = 3,
    MOST_BATCHES = 12,
    MEMORIES_IN_BATCH = 8 /* a batch should be this many times as long as the series' memory */
};

static struct pt_batch merge(const struct pt_batch *intervals, size_t from, size_t to)
{
    struct pt_batch sum = {0};
    for (size_t i = from; i < to; i++) {
        sum.amount += intervals[i].amount;
        sum.seconds += intervals[i].seconds;
    }
    return sum;
}

static size_t choose_batches(const struct pt_batch *intervals, size_t used, double mean)
{
    double squares = 0, products = 0, last = 0;
    for (size_t i = 0; i < used; i++) {
        double excess = intervals[i].amount - mean * intervals[i].seconds;
        squares += excess * excess;
        products += excess * last;
        last = excess;
    }
    double correlation = squares > 0 ? fmax(0, products / squares) : 0;
    double independent = (double)used * (1 - correlation) / (1 + correlation);
    return (size_t)fmin(MOST_BATCHES, fmax(FEWEST_BATCHES, independent / MEMORIES_IN_BATCH));
}

struct pt_estimate pt_batch_means(const struct pt_batch *intervals, size_t used)
{
    if (used < FEWEST_INTERVALS)
        return (struct pt_estimate){NAN, NAN, 0};
    struct pt_batch whole = merge(intervals, 0, used);
    double mean = whole.amount / whole.seconds, squares = 0;
    size_t count = choose_batches(intervals, used, mean);
    for (size_t i = 0; i < count; i++) {
        struct pt_batch batch = merge(intervals, used * i / count, used * (i + 1) / count);
        double excess = batch.amount / batch.seconds - mean;
        squares += excess * excess * batch.seconds;
    }
    double freedom = (double)count - 1;
    return (struct pt_estimate){mean, squares / freedom / whole.seconds, freedom};
}
