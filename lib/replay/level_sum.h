/*
 * The lowest, mean and highest value of a level in a window. A row's level is the sum over its
 * series at one moment, so each interval's readings are added up first. That sum then stands for
 * the time since the one before.
 */
#pragma once

#include "lib/model/context.h"
#include "lib/model/frame.h"

/* Zeroed, it is empty. */
struct pt_level_sum {
    /* Of the interval that is being added: */
    struct {
        pt_u128 value;
        double low, mean, high;
    } parts;
    bool has_parts;
    bool lacks; /* a series was not read */

    uint64_t unread_ns; /* since the last sum */
    double high;        /* one that is known without a sum */
    struct pt_level_range range;
};

void pt_level_sum_add(struct pt_level_sum *level, struct pt_context_reading reading);
void pt_level_sum_end_interval(struct pt_level_sum *level, uint64_t counted_ns);
/* In the event's unit. */
struct pt_level_range pt_level_sum_range(const struct pt_level_sum *level,
                                         const struct pt_event *event);
/* Adds another stretch of time, or another run. */
void pt_level_range_join(struct pt_level_range *range, struct pt_level_range other);
