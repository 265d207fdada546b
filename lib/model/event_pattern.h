/*
 * Which of several events a name after -e or --fail-on means. What is counted matters first, and
 * the spelling second:
 *
 * 1. "cycles" means the events in its own modes, and only where there are none "cycles:u" and the
 *    like. Among the first, one without a PMU goes before "cpu_core/cycles/". A glob means all.
 * 2. Where a count is there twice, as "cycles" and "cpu_clk_unhalted.thread", it means the one that
 *    is spelt more as it is.
 *
 * So offer it every name first, and then ask about each.
 */
#pragma once

#include "lib/model/event_name.h"

/* Set `text`, which is borrowed, and zero the rest. */
struct pt_event_pattern {
    const char *text;
    unsigned best_fit;
    struct pt_keys counts;
    PT_VEC(enum pt_match) closest; /* for each of `counts` */
};

/* It forgets the names, and can then be offered others. */
void pt_event_pattern_deinit(struct pt_event_pattern *pattern);
struct pt_error *pt_event_pattern_offer(struct pt_event_pattern *pattern, const char *name);
bool pt_event_pattern_means(const struct pt_event_pattern *pattern, const char *name);
