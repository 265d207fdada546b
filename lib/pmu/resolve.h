/*
 * Looks up one parsed event, and gives the perf_event_attr for each PMU that has it. A name is
 * tried as a breakpoint, a generic event, a tracepoint, an event in sysfs, one in the vendor's
 * files, and lastly as one of libpfm4's. There are several results on a hybrid CPU, for an uncore
 * PMU with several units, and for a glob.
 */
#pragma once

#include "lib/pmu/syntax.h"
#include "lib/pmu/sysfs.h"

/* The event on one PMU, without its modifiers. */
struct pt_choice {
    struct pt_pmu *pmu; /* loaded; NULL if `attr.type` is enough */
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
