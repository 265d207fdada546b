/*
 * Units as people are shown them. "Per second" can mean a second of CPU time, as in perf's metrics,
 * or one of the clock, and for a program that mostly sleeps the two are far apart. CSV, JSON and
 * perf's layouts keep the units that they were released with.
 */
#pragma once

#include <stdbool.h>

/* The unit or label of a metric with this name, saying so if it is per second of CPU time. */
const char *unit_of_metric(const char *name, const char *unit);

static inline bool unit_is_per_cpu_second(const char *name, const char *unit)
{
    return unit_of_metric(name, unit) != unit;
}

/* Follows the unit of a count that was divided by its duration. */
#define UNIT_PER_WALL_SECOND "/wall-sec"
