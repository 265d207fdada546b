/* Event names, taken apart so that different spellings of one event can be matched. */
#pragma once

#include "lib/base/error.h"

enum {
    PT_NAME_BYTES = 256
};

/* "cpu_core/CPU-CYCLES/u" is the PMU "cpu_core", the base "cycles" and the modifiers "u". */
struct pt_name {
    char pmu[PT_NAME_BYTES];
    char base[PT_NAME_BYTES]; /* in lower case; an alias becomes the name that stands for it */
    char modifiers[32];
};

/* Parts that are too long are cut short. */
void pt_name_split(const char *text, struct pt_name *name);
/* Whether `pattern` (a glob) names the event, where a PMU or modifiers left out mean any. */
bool pt_name_matches(const char *pattern, const char *event);
