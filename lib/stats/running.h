/*
 * A mean and a variance that are updated as values come in, without keeping the values (Welford's
 * method). Zeroed, it is empty.
 */
#pragma once

#include <math.h>
#include <stdint.h>

struct pt_stats {
    uint32_t count;
    double mean, squares;
};

static inline void pt_stats_add(struct pt_stats *stats, double value)
{
    double step = value - stats->mean;
    stats->mean += step / ++stats->count;
    stats->squares += step * (value - stats->mean);
}

/* Adds `count` values of which only the mean and its standard error are known. */
static inline void pt_stats_pool(struct pt_stats *stats, double mean, uint32_t count,
                                 double stderr_of_mean)
{
    double step = mean - stats->mean, before = stats->count;
    stats->count += count;
    stats->mean += step * ((double)count / stats->count);
    stats->squares += stderr_of_mean * stderr_of_mean * count * (count - 1) +
                      step * step * before * count / stats->count;
}

/* Of the sample; negative for fewer than two values. */
static inline double pt_stats_stddev(const struct pt_stats *stats)
{
    return stats->count < 2 ? -1 : sqrt(stats->squares / (stats->count - 1));
}
