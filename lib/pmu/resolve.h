/* From one event of the syntax to what the kernel is to be asked for. */
#pragma once

#include "lib/pmu/syntax.h"
#include "lib/pmu/sysfs.h"

/* The event on one PMU, without its modifiers. */
struct pt_choice {
    struct pt_pmu *pmu; /* loaded; NULL where the type says all */
    struct perf_event_attr attr;
    const char *tracepoint; /* the name that a glob matched, or NULL */
    const char *label;      /* from name=, or NULL */
    const char *unit;       /* or NULL */
    double scale;           /* or 0 */
    bool per_package, gauge;
};

typedef PT_VEC(struct pt_choice) pt_choices;

/* Fills `choices`, which are empty, with at least one. */
struct pt_error *pt_resolve(struct pt_sysfs *sysfs, const struct pt_spec *spec,
                            pt_choices *choices);
