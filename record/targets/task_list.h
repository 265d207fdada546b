/*
 * The processes of the whole machine, or with --per-thread its threads: their names, parents and
 * births, and what each has counted. The list starts from /proc, and follows the kernel's records
 * from then on. A task goes on running after its exit is reported, to free its memory and files, so
 * it stays in the list until /proc no longer has it.
 */
#pragma once

#include "record/targets/counting.h"

/* What a task has counted on all CPUs together, or in one cgroup. */
struct pt_account {
    struct pt_account *next;
    uint32_t scope;         /* an index in the cgroups; 0 without any */
    uint32_t place, series; /* the first of its series; `place` is PT_NONE while it has none */
    bool counted;           /* in this interval */
    bool doubtful;          /* in this interval, counts of its may have gone to the remainder */
    bool ever_doubtful;
    bool ended;                 /* its series no longer exist */
    struct pt_reading totals[]; /* for each of the event list's instances */
};

struct pt_listed_task {
    struct pt_task ids; /* a process has no `tid` */
    int parent;
    uint64_t born_ns;
    char name[PT_COMM_BYTES];
    bool announced;  /* the kernel reported its birth */
    bool exited;     /* of a process: its first thread has */
    bool lives_on;   /* but it had others at the last look */
    bool gone;       /* it cannot run any more */
    bool unseen;     /* it was there at the start, and no record has shown it running since */
    uint64_t cpu_ns; /* while `unseen`: its CPU time in the kernel's accounts, at the last look */
    struct pt_account *accounts;
};

struct pt_task_list {
    struct pt_counting *counting;
    PT_VEC(struct pt_listed_task *) all; /* in order of birth; they are owned here */
    struct pt_keys ids;
    PT_VEC(struct pt_listed_task *) of_id; /* the latest task with each of `ids`; or NULL */
};

/* Lists the tasks that exist. Deinit even after a failure. */
struct pt_error *pt_task_list_init(struct pt_task_list *list, struct pt_counting *counting);
void pt_task_list_deinit(struct pt_task_list *list);
void pt_listed_task_free_accounts(struct pt_listed_task *task);

static inline bool pt_listed_task_has_ended(const struct pt_listed_task *task)
{
    return task->gone || (task->exited && !task->lives_on);
}

/* The id by which the list knows a thread: its own, or that of its process. */
static inline int pt_task_list_id(const struct pt_task_list *list, struct pt_task ids)
{
    return list->counting->request->per_thread ? ids.tid : ids.pid;
}

/* NULL if it is not listed. */
struct pt_listed_task *pt_task_list_find(const struct pt_task_list *list, struct pt_task ids);
/* Adds one whose birth was not reported, with what /proc says of it. */
struct pt_error *pt_task_list_add_unannounced(struct pt_task_list *list, struct pt_task ids,
                                              struct pt_listed_task **task);
struct pt_error *pt_task_list_apply(struct pt_task_list *list, const struct pt_task_record *record,
                                    uint64_t time_ns);
/* After records were lost: finds the tasks that have exited, and the others' names. */
struct pt_error *pt_task_list_recheck(struct pt_task_list *list);
/* Once the CPUs are sampled: notes every task's CPU time, for the next function. */
void pt_task_list_watch_unseen(struct pt_task_list *list);
/* Whether a task that no record has shown has run since the last look. */
bool pt_task_list_ran_unseen(const struct pt_task_list *list, struct pt_listed_task *task);
/* After a snapshot: frees the tasks that are gone, once their series have ended. */
struct pt_error *pt_task_list_prune(struct pt_task_list *list);
