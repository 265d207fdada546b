/*
 * The metrics that need no vendor's files, such as instructions per cycle, miss rates and top-down.
 * They are a table of formulas in the same language as any other. docs/metrics.md lists them.
 */
#pragma once

#include "lib/metric/library.h"

struct pt_builtin {
    const char *name, *expression;
    double scale;
    const char *unit, *label;
    const char *description; /* NULL for a helper */
    const char *threshold, *groups, *parent;
    const char *beside; /* an event; NULL for the first that the expression reads */
};

const struct pt_builtin *pt_builtins(size_t *count);
