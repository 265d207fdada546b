#include "record/worker.h"

#include "record/signals.h"

#include <time.h>

enum {
    UNINTERRUPTIBLE_SECONDS = 5
};

static void *work(void *context)
{
    struct worker *worker = context;
    worker->error = worker->job(worker->context);
    return NULL;
}

void worker_start(struct worker *worker, struct pt_error *(*job)(void *context), void *context)
{
    *worker = (struct worker){.job = job, .context = context};
    worker->started = !pthread_create(&worker->thread, NULL, work, worker);
    if (!worker->started)
        work(worker);
}

bool worker_busy(struct worker *worker)
{
    worker->started = worker->started && pthread_tryjoin_np(worker->thread, NULL);
    return worker->started;
}

struct pt_error *worker_wait(struct worker *worker)
{
    struct timespec limit;
    clock_gettime(CLOCK_REALTIME, &limit);
    limit.tv_sec += UNINTERRUPTIBLE_SECONDS;
    if (worker->started && pthread_timedjoin_np(worker->thread, NULL, &limit)) {
        /* A pipe that nobody reads must not make the recorder ignore Ctrl-C. */
        sigset_t before;
        signals_unblock_stop(&before);
        pthread_join(worker->thread, NULL);
        signals_restore(&before);
    }
    struct pt_error *error = worker->error;
    *worker = (struct worker){0};
    return error;
}
