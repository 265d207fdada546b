/*
 * Follows threads and their address spaces through mmap, fork, exec and exit. The threads of a
 * process share one address space; a fork copies it, an exec starts an empty one, and the last exit
 * frees its mappings. A thread that was never announced is added when it is first seen.
 */
#pragma once

#include "lib/base/keys.h"
#include "lib/mem/decode.h"

enum {
    PT_MOST_REGIONS = 1 << 24, /* in all living processes together */
};

struct pt_space {
    uint32_t number;  /* never reused; the kernel's is 0 */
    uint32_t threads; /* that have not exited */
    struct pt_regions regions;
};

struct pt_mem_thread {
    int32_t pid, tid;
    uint32_t space; /* the number of the one that counts it, or 0 */
    uint32_t place; /* the owner's to use; PT_NONE in a new thread */
    uint64_t born_ns;
    char name[PT_COMM_BYTES];
};

/* Zeroed, it is empty. */
struct pt_mem_tasks {
    struct pt_keys tids, pids;
    PT_VEC(struct pt_mem_thread) threads;
    PT_VEC(struct pt_space) spaces; /* for each of `pids` */
    struct pt_space kernel;
    uint32_t last_space;
    size_t regions;
};

/* It lasts until the next call on the tasks. */
struct pt_mem_task {
    struct pt_mem_thread *thread;
    struct pt_space *space;
};

void pt_mem_tasks_deinit(struct pt_mem_tasks *tasks);
/* Applies an activity, and finds or adds the task that it is about. They must come in order. */
struct pt_error *pt_mem_tasks_follow(struct pt_mem_tasks *tasks, const struct pt_activity *activity,
                                     struct pt_mem_task *task);
