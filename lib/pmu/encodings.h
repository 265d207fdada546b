/*
 * Looks up an event's name among the encodings from vendors' files. A file can have one name for
 * several PMUs: for each type of core, or because kernels have called an uncore PMU by different
 * names. This picks those that apply to this machine, for both -e and -M.
 */
#pragma once

#include "lib/pmu/sysfs.h"

/* NULL if there are no files. */
struct pt_error *pt_encodings_load(struct pt_sysfs *sysfs, const pt_encodings **encodings);
bool pt_encoding_is_for(const struct pt_encoding *encoding, const struct pt_pmu *pmu);
/* Whether the machine, which has been scanned, has a PMU for it. */
bool pt_encoding_has_pmu(const struct pt_sysfs *sysfs, const struct pt_encoding *encoding);
/* The first of this name that the machine has a PMU for; or else the first; or NULL. */
const struct pt_encoding *pt_encodings_first(const struct pt_sysfs *sysfs,
                                             const pt_encodings *encodings, const char *name);
/* The first of this name for this PMU, or NULL. */
const struct pt_encoding *pt_encodings_on(const struct pt_pmu *pmu, const pt_encodings *encodings,
                                          const char *name);
