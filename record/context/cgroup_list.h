/*
 * The cgroups that the context is about: those of -G, or else the one that the recorded processes
 * are in. A command often moves to another as it starts, with systemd-run or cgexec, so that one is
 * looked up again at each reading.
 */
#pragma once

#include "lib/model/schema.h"
#include "record/context/cgroup_folders.h"
#include "record/context/tasks.h"
#include "record/targets/cgroups.h"

struct context_cgroup {
    const char *name; /* as -G has it; "" for that of the processes */
    struct cgroup_folders folders;
};

/* Set `tasks`, and zero the rest. */
struct cgroup_list {
    struct tasks *tasks;

    PT_VEC(struct context_cgroup) list;
    struct cgroup_mounts mounts;
    bool moved;     /* the caller clears it */
    bool scattered; /* some of the processes are in another */

    int followed; /* the process whose cgroup it is, or 0 */
    struct pt_kept_file membership_file;
    struct pt_buf membership; /* its /proc/PID/cgroup */
};

/* `named` may be empty, and so may `pids`. Deinit even after a failure. */
struct pt_error *cgroup_list_init(struct cgroup_list *cgroups, const struct pt_cgroups *named,
                                  const pt_ints *pids, const struct pt_log *log);
void cgroup_list_deinit(struct cgroup_list *cgroups);
/* If the process has moved, it gives the list's one cgroup its new folders, and sets `moved`. */
struct pt_error *cgroup_list_follow(struct cgroup_list *cgroups);
/* Sets the facts about the limits, if there is just one cgroup. */
struct pt_error *cgroup_list_describe(const struct cgroup_list *cgroups, struct pt_schema *schema);
/* Whether another cgroup's figures from that hierarchy include this one's. */
bool cgroup_list_is_nested(const struct cgroup_list *cgroups, const struct context_cgroup *cgroup,
                           enum context_origin hierarchy);
