/*
 * The threads that --per-thread is following, kept up to date from the kernel's notices. A thread
 * is added at its birth, and gets counters of its own as soon as possible. It has ended once all
 * the shares of its final counts have arrived (see inherited.h), or are overdue, and is freed after
 * its last reading has been in a snapshot.
 */
#pragma once

#include "record/targets/counter_set.h"
#include "record/targets/notices.h"

struct pt_thread_slot {
    struct pt_reading life;  /* the sum of its shares; once it has ended, its last reading */
    struct pt_reading shown; /* at the last snapshot, as is `state` */
    uint8_t state;
    uint32_t series;
};

struct pt_thread {
    int pid, tid, parent;
    int key; /* its tid now: exec gives any thread its process's */
    uint64_t born_ns;
    char name[PT_COMM_BYTES];
    struct pt_counter_set own; /* counters of its own, which can be read while it lives */
    size_t shares_due;
    uint32_t place; /* PT_NONE until it has been in a snapshot */
    uint64_t exit_seen_ns;

    uint32_t root; /* of one that was there from the start; else PT_NONE */
    bool tried;    /* to open `own` */
    bool vanished; /* before that could be done */
    bool whole;    /* `own` has missed nothing, or nothing has been counted yet */
    bool mixed;    /* its shares have counts from a pause, and nothing tells how many */
    bool loading;  /* it is in the middle of an exec */
    bool covered;  /* `own` was open when this interval began */
    bool exiting, ended;
    bool lossy;   /* it ended with counts missing */
    bool retired; /* its end has been in a snapshot */
    struct pt_thread_slot slots[];
};

/* Zeroed but for `counting` and the sizes, it is empty. */
struct pt_thread_table {
    struct pt_counting *counting;
    size_t slots, shares;              /* of each thread; without shares, `own` is all there is */
    PT_VEC(struct pt_thread *) all;    /* in order of birth; they are owned here */
    PT_VEC(struct pt_thread *) living; /* those that have not ended, by key */
    size_t own_descriptors;            /* that `own` takes */
};

void pt_thread_table_deinit(struct pt_thread_table *table);
/* Adds a thread that was there from the start, with its counters. */
struct pt_error *pt_thread_table_add_first(struct pt_thread_table *table, struct pt_task task,
                                           uint32_t root);
void pt_thread_table_drop_first(struct pt_thread_table *table, uint32_t root);
/* Adds one that was born while attaching, unless it is known. */
struct pt_error *pt_thread_table_add_unannounced(struct pt_thread_table *table,
                                                 struct pt_task task);
/* Before time 0: finds the threads that have exited without a notice; forgets all that have. */
struct pt_error *pt_thread_table_find_vanished(struct pt_thread_table *table);
void pt_thread_table_drop_ended(struct pt_thread_table *table);
/* As counting is switched, after attaching. */
void pt_thread_table_pause(struct pt_thread_table *table, bool paused);
struct pt_error *pt_thread_table_apply(struct pt_thread_table *table,
                                       const struct pt_notice *notice);
/* Opens `own` for the threads that lack it, as far as the descriptor limit allows. */
struct pt_error *pt_thread_table_attach(struct pt_thread_table *table, bool *short_of_descriptors);
/* After records were lost: finds the threads that have exited, and the others' names. */
void pt_thread_table_recheck(struct pt_thread_table *table);
/* Ends the threads whose shares are overdue. */
void pt_thread_table_expire(struct pt_thread_table *table);
/* Frees the threads that are retired. */
void pt_thread_table_prune(struct pt_thread_table *table);

/* Whether what the thread counted before it had counters of its own will come with its shares. */
static inline bool pt_thread_table_uses_shares(const struct pt_thread_table *table,
                                               const struct pt_thread *thread)
{
    return table->shares && !thread->whole && !thread->mixed;
}
