/*
 * Whether a task's counters on a hybrid CPU can expect to run whenever the task is on their type of
 * core. If so, they need no dummy event on each CPU to measure that time (lib/pmu/counters.c).
 * Every new thread would inherit all those dummies, which slows a program that starts many.
 */
#pragma once

#include "record/targets/counting.h"

/* The value for `uncontended` in the targets of this run's inherited counters. */
struct pt_error *pt_contention_is_absent(const struct pt_counting *counting, bool *absent);
