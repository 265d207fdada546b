/*
 * Takes an event's name apart into its PMU, its base and its modifiers, in any of the ways that
 * perf prints them. Whether two names mean the same count is for event_name.h to say.
 */
#pragma once

#include "lib/base/error.h"

enum {
    PT_NAME_BYTES = 256
};

/* Follows the name of a tracepoint that has a filter. Then come the filter, "'/" and modifiers. */
#define PT_FILTER_TERM "/filter='"

/* "cpu_core/CPU-CYCLES/u" is the PMU "cpu_core", the base "cycles" and the modifiers "u". */
struct pt_name {
    char pmu[PT_NAME_BYTES];
    char base[PT_NAME_BYTES]; /* in lower case; an alias becomes the name that stands for it */
    char modifiers[32];
};

/* Parts that are too long are cut short. */
void pt_name_split(const char *text, struct pt_name *name);
