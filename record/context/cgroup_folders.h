/*
 * Finds the folders that hold a cgroup's figures and limits. In version 2 there is one hierarchy.
 * In version 1 each controller can have its own, with the process at another path in each, and a
 * machine can mix the two. A container may see only a part of a hierarchy.
 */
#pragma once

#include "lib/base/arena.h"
#include "record/context/sources.h"

enum {
    CGROUP_HIERARCHIES = FROM_MEMORY + 1
};

/* Zeroed, nothing is mounted. Each array is indexed by FROM_UNIFIED, FROM_CPU and FROM_MEMORY. */
struct cgroup_mounts {
    struct cgroup_mount {
        const char *point; /* or NULL */
        const char *root;  /* the cgroup that is seen there; "" for the hierarchy's own */
        bool version_1;
    } at[CGROUP_HIERARCHIES];
    struct pt_arena arena;
};

/* Zeroed, it has none. */
struct cgroup_folders {
    char *paths[CGROUP_HIERARCHIES]; /* or NULL */
    /* The tightest of its own and those above it, or 0. */
    uint64_t limit_millicpus, limit_bytes;
};

struct pt_error *cgroup_mounts_find(struct cgroup_mounts *mounts, const char *procfs);

/* Both replace `folders`. `path` is below the mount point, and `text` is /proc/PID/cgroup. */
struct pt_error *cgroup_folders_at(const struct cgroup_mounts *mounts, const char *path,
                                   struct cgroup_folders *folders);
struct pt_error *cgroup_folders_of(const struct cgroup_mounts *mounts, const char *text,
                                   struct cgroup_folders *folders);
void cgroup_folders_deinit(struct cgroup_folders *folders);
