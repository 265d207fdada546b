/*
 * Runs a batch of numbered jobs on a few threads while the caller does something else. When the
 * caller wants the results, it runs any jobs that are left itself, so the pool also works with no
 * threads at all. Threads are created on first use, at most one for each spare CPU. There is one
 * batch at a time: starting another finishes it first.
 */
#pragma once

#include "lib/base/error.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum {
    PT_MOST_POOL_THREADS = 7
};

struct pt_thread_pool {
    pthread_mutex_t lock;
    pthread_cond_t wake, done;
    pthread_t threads[PT_MOST_POOL_THREADS];
    size_t size;
    cpu_set_t cpus; /* that the owner may run on; empty if that is not known */
    bool threads_started, stopping;
    void (*work)(void *context, size_t job);
    void *context;
    size_t jobs;
    atomic_size_t finished, rounds;
    size_t first, end; /* of those not yet taken */
};

void pt_thread_pool_init(struct pt_thread_pool *pool);
void pt_thread_pool_deinit(struct pt_thread_pool *pool);
/* Returns at once. Without `threads`, or if none can be started, finishing runs the jobs. */
void pt_thread_pool_start(struct pt_thread_pool *pool, void (*work)(void *context, size_t job),
                          void *context, size_t jobs, bool threads);
/* Does the jobs that no thread has taken, and waits for the rest. */
void pt_thread_pool_finish(struct pt_thread_pool *pool);
