/*
 * Finds a /proc that matches the recorder's pid namespace. A process in such a namespace can still
 * have the outer one's /proc. The ids there are not those that perf_event_open takes and reports,
 * so they would lead to the wrong tasks.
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
