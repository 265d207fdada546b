/*
 * Lists every event that has a name on this machine: the generic ones, those in sysfs, in vendors'
 * files and in libpfm4, and the tracepoints. It serves perftape list, and the suggestions for a
 * mistyped name.
 */
#pragma once

#include "lib/pmu/sysfs.h"

/* Strings may be NULL but for the first two, and last only for the visit. */
struct pt_known {
    const char *name;
    const char *kind; /* hardware, cache, software, tool, pmu, tracepoint or vendor */
    const char *alias, *unit, *description;
    bool missing; /* a generic event that this machine cannot count */
};

struct pt_known_visitor {
    struct pt_error *(*visit)(void *context, const struct pt_known *event);
    void *context;
};

/* Where tracefs cannot be read, that is a warning. */
struct pt_error *pt_known_each(struct pt_sysfs *sysfs, struct pt_known_visitor visitor,
                               const struct pt_log *log);
/* The error for a name that nothing has, with the nearest that something does. */
struct pt_error *pt_unknown_event_error(struct pt_sysfs *sysfs, const char *name);
