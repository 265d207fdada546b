/*
 * A process in a pid namespace can still have the outer namespace's /proc. The ids in that are not
 * those that the kernel takes and gives, so they would lead to the wrong tasks.
 */
#pragma once

#include "lib/pmu/kernel.h"

enum {
    PT_PROCFS_PATH_BYTES = 32
};

/*
 * If /proc is another namespace's, points `kernel` at a private mount of our own, through `path`.
 * Where that is not allowed, it sets `foreign_procfs`.
 */
struct pt_error *pt_namespace_find_procfs(struct pt_kernel *kernel,
                                          char path[PT_PROCFS_PATH_BYTES]);
