/* A running mean and variance (Welford's method). Zeroed, it is empty. */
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

/* Of the sample; negative for fewer than two values. */
static inline double pt_stats_stddev(const struct pt_stats *stats)
{
    return stats->count < 2 ? -1 : sqrt(stats->squares / (stats->count - 1));
}
