/*
 * Watches, with inotify, for cgroups being created under the names that -G gave, as when a service
 * restarts. The new cgroup can then often be counted before anything runs in it, and one that came
 * and went between two snapshots is not overlooked.
 */
#pragma once

#include "record/targets/cgroups.h"

/* A folder on the way to a cgroup, and the name in it that leads on. */
struct pt_cgroup_step {
    uint32_t cgroup;
    const char *folder, *name;
    int watch;     /* -1 while the folder is missing */
    unsigned made; /* how often the name has been made in it, since that was last asked */
};

struct pt_cgroup_watch {
    int fd; /* to poll; -1 if inotify cannot be had, and then nothing is heard */
    PT_VEC(struct pt_cgroup_step) steps;
    struct pt_arena arena;
};

/* Deinit even after a failure. */
struct pt_error *pt_cgroup_watch_init(struct pt_cgroup_watch *watch,
                                      const struct pt_cgroups *cgroups);
void pt_cgroup_watch_deinit(struct pt_cgroup_watch *watch);
/* Takes in what has been made. Never blocks. */
void pt_cgroup_watch_read(struct pt_cgroup_watch *watch);
/*
 * Whether something may have run in a cgroup, or a folder above it, that was made since the last
 * call. Call it after opening the counters of a new one, and with `replaced` then.
 */
bool pt_cgroup_watch_missed(struct pt_cgroup_watch *watch, uint32_t cgroup, bool replaced);
