/*
 * Finds and opens the cgroups that -G names. perf_event_open takes a cgroup as a descriptor of its
 * folder, in the hierarchy that has the perf_event controller. A cgroup can be removed and created
 * again under the same name, which its inode number shows.
 */
#pragma once

#include "lib/base/keys.h"
#include "lib/pmu/kernel.h"

struct pt_cgroup {
    const char *name; /* as it was first given */
    const char *path;
    uint64_t inode;
};

/* Zeroed, it is empty. */
struct pt_cgroups {
    PT_VEC(struct pt_cgroup) list;
    pt_ints fds;       /* their folders */
    size_t mount_size; /* how much of each path is the mount point */
    struct pt_keys inodes;
    struct pt_arena arena;
};

/*
 * Each argument has names separated by commas: paths in the hierarchy that has the perf_event
 * controller, with or without its mount point. They may be globs or, with `patterns`, regular
 * expressions. Repeats are dropped. Deinit even after a failure.
 */
struct pt_error *pt_cgroups_init(struct pt_cgroups *cgroups, const struct pt_kernel *kernel,
                                 const pt_strings *arguments, bool patterns);
void pt_cgroups_deinit(struct pt_cgroups *cgroups);
/* Warns if one is inside another and their names do not show it: their sum then has it twice. */
void pt_cgroups_warn_of_nesting(const struct pt_cgroups *cgroups, const struct pt_log *log);
/* Fails in that case. */
struct pt_error *pt_cgroups_check_apart(const struct pt_cgroups *cgroups);

enum pt_cgroup_change {
    PT_CGROUP_SAME,
    PT_CGROUP_ABSENT,
    PT_CGROUP_REPLACED, /* another has its name, and now its place in `fds` */
};

enum pt_cgroup_change pt_cgroups_refresh(struct pt_cgroups *cgroups, size_t index);
