/* The names of a rotated recording's files: FILE.20260131-235959.250, in UTC, so that they sort. */
#pragma once

#include "lib/base/error.h"

#include <limits.h>

struct rotation_name {
    char text[PATH_MAX];
};

/* `time_ms` is since 1970. */
struct rotation_name rotation_name(const char *base, uint64_t time_ms);
/* Removes the oldest files named after `base` until `keep` are left, `spared` among them. */
struct pt_error *rotation_prune(const char *base, uint64_t keep, const char *spared);
