/* Finds the cgroups that -G names. */
#pragma once

#include "lib/base/keys.h"
#include "lib/pmu/kernel.h"

/* Zeroed, it is empty. */
struct pt_cgroups {
    pt_ints fds;
    pt_strings names; /* as each was first given */
    struct pt_keys inodes;
    struct pt_arena arena;
};

/*
 * Each argument has names separated by commas: paths in the hierarchy that has the perf_event
 * controller, with or without its mount point. Repeats are dropped. Deinit even after a failure.
 */
struct pt_error *pt_cgroups_init(struct pt_cgroups *cgroups, const struct pt_kernel *kernel,
                                 const pt_strings *arguments);
void pt_cgroups_deinit(struct pt_cgroups *cgroups);
