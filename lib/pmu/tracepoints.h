/*
 * Finds the kernel's tracepoints and their ids in tracefs. If tracefs is not readable at its usual
 * place, this tries a private mount, and then the older place under debugfs.
 */
#pragma once

#include "lib/pmu/sysfs.h"

/* Appends each "system:name" that the two globs match. The error says how to get at tracefs. */
struct pt_error *pt_tracepoints_find(struct pt_sysfs *sysfs, const char *system, const char *name,
                                     pt_strings *found);
/* Of one that was found. */
struct pt_error *pt_tracepoint_id(struct pt_sysfs *sysfs, const char *tracepoint, uint64_t *id);
