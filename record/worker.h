/*
 * Runs one slow job at a time, such as a write or a sync, on another thread, so that it does not
 * delay snapshots. Each job gets a new thread, and its error is returned when it is waited for. A
 * zeroed worker is idle.
 */
#pragma once

#include "lib/base/error.h"

#include <pthread.h>

struct worker {
    bool started;
    pthread_t thread;
    struct pt_error *(*job)(void *context);
    void *context;
    struct pt_error *error;
};

/* The last job must have been waited for. If there can be no thread, the job is done at once. */
void worker_start(struct worker *worker, struct pt_error *(*job)(void *context), void *context);
/* Never blocks. */
bool worker_busy(struct worker *worker);
/* Gives the last job's result, once. */
struct pt_error *worker_wait(struct worker *worker);
