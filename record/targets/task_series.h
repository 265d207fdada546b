/*
 * Turns what the tasks of a task list have counted into places and series. Two more accounts make
 * the sum complete: that of the idle task, and the remainder, which takes the counts that no task
 * could be given. On a whole machine every task has series. Otherwise a task gets them when it
 * first runs on one of the CPUs, or in one of the cgroups.
 */
#pragma once

#include "record/targets/task_list.h"

/* What has gone wrong in one scope. */
struct pt_scope_losses {
    bool unattributed; /* in this interval, counts that may be any task's are in the remainder */
    bool missing;      /* in this interval, counts are in no account at all */
    uint64_t last_ns;  /* the end of the last interval with either; or 0 */
};

struct pt_task_series {
    struct pt_counting *counting;
    struct pt_task_list tasks;
    struct pt_listed_task idle, remainder;
    PT_VEC(struct pt_scope_losses) losses; /* for each scope */
    size_t events;                         /* how many series an account has */
    bool unnamed;     /* in this interval, a task has run that no record names */
    bool omits_tasks; /* the kernel has left out a sample, though the ring had room */
    bool described, warned;
};

/* Deinit even after a failure. */
struct pt_error *pt_task_series_init(struct pt_task_series *series, struct pt_counting *counting);
void pt_task_series_deinit(struct pt_task_series *series);

/*
 * The account that takes the counts of a task in a scope, or NULL if they are not wanted. A NULL
 * task stands for the remainder.
 */
struct pt_error *pt_task_series_account(struct pt_task_series *series, struct pt_listed_task *task,
                                        uint32_t scope, struct pt_account **account);

/* As for a struct pt_part. */
struct pt_error *pt_task_series_describe(struct pt_task_series *series);
struct pt_error *pt_task_series_publish(struct pt_task_series *series);
