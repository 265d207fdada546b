/* What the kernel's accounts say of a thread or a process: the line in its `stat` file in /proc. */
#pragma once

#include "lib/linux/task_record.h"

/* Times are in clock ticks. */
struct pt_task_state {
    char letter;           /* as ps shows it; 0 if the task is gone, or nothing is known */
    bool exiting;          /* of a process: its first thread is ending, or has ended */
    bool ignores_children; /* they leave nothing to it, because it ignores SIGCHLD */
    bool of_kernel;        /* it is one of the kernel's own threads */
    int parent;
    uint64_t threads;
    uint64_t started; /* since boot: it tells apart processes with one pid */
    uint64_t faults, user_ticks, system_ticks;
    /* Of the children that it has waited for. */
    uint64_t children_faults, children_user_ticks, children_system_ticks;
    char name[PT_COMM_BYTES];
};

/* Fields that the line lacks are 0. */
void pt_task_state_parse(const char *text, struct pt_task_state *state);
