/*
 * Encodes the terms between an event's slashes, as in cpu/event=0x3c,umask=1/. A PMU's "format"
 * folder in sysfs says which bits of the config fields each term sets. A named event in sysfs,
 * which perf calls an alias, is a stored list of such terms.
 */
#pragma once

#include "lib/pmu/resolve.h"

/* Sets what one of the PMU's events in sysfs says. `given` may supply its parameters. */
struct pt_error *pt_apply_alias(struct pt_sysfs *sysfs, struct pt_choice *choice, const char *alias,
                                const pt_terms *given);
/* The same for an event that is defined elsewhere, by terms such as "event=0x3c,umask=1". */
struct pt_error *pt_apply_terms(struct pt_sysfs *sysfs, struct pt_choice *choice,
                                const char *definition, const pt_terms *given);
/* Whether the term is one that takes a value, rather than the name of an event. */
bool pt_is_setting(const struct pt_pmu *pmu, const char *key);
/* A later term overrides an earlier one, and an alias. */
struct pt_error *pt_apply_setting(struct pt_sysfs *sysfs, struct pt_choice *choice,
                                  const struct pt_term *term);
