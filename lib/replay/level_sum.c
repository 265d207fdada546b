#include "lib/replay/level_sum.h"

#include "lib/base/number.h"

#include <math.h>

void pt_level_sum_add(struct pt_level_sum *level, struct pt_context_reading reading)
{
    level->parts.value += reading.value;
    level->parts.low += (double)reading.low;
    level->parts.mean += (double)reading.mean;
    level->parts.high += (double)reading.high;
    level->has_parts = true;
}

void pt_level_range_join(struct pt_level_range *range, struct pt_level_range other)
{
    if (!range->weight || !other.weight) {
        *range = other.weight ? other : *range;
        return;
    }
    range->low = fmin(range->low, other.low);
    range->high = fmax(range->high, other.high);
    range->weight += other.weight;
    range->mean += (other.mean - range->mean) * other.weight / range->weight;
}

void pt_level_sum_end_interval(struct pt_level_sum *level, uint64_t counted_ns)
{
    level->unread_ns += counted_ns;
    if (level->has_parts) {
        /* Where the input has no times, all readings weigh the same. */
        pt_level_range_join(&level->range,
                            (struct pt_level_range){level->parts.low, level->parts.mean,
                                                    level->parts.high,
                                                    (double)PT_MAX(level->unread_ns, 1)});
        level->unread_ns = 0;
    }
    *level = (struct pt_level_sum){
        .unread_ns = level->unread_ns, .high = level->high, .range = level->range};
}

struct pt_level_range pt_level_sum_range(const struct pt_level_sum *level,
                                         const struct pt_event *event)
{
    const struct pt_level_range *range = &level->range;
    double divisor = (double)pt_power_of_ten(event->decimals);
    double scale = event->scale != 0 ? event->scale : 1;
    return (struct pt_level_range){range->low / divisor * scale, range->mean / divisor * scale,
                                   fmax(range->high, level->high) / divisor * scale, range->weight};
}
