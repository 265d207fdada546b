#include "lib/base/thread_pool.h"

#include <signal.h>

enum {
    STACK_BYTES = 256 << 10,
    SPIN_YIELDS = 500
};

void pt_thread_pool_init(struct pt_thread_pool *pool)
{
    *pool = (struct pt_thread_pool){.lock = PTHREAD_MUTEX_INITIALIZER,
                                    .wake = PTHREAD_COND_INITIALIZER,
                                    .done = PTHREAD_COND_INITIALIZER};
}

/*
 * Called, and returns, with the lock held. The owner starts from the other end, so that from one
 * round to the next a job tends to stay on the core that has its data.
 */
static void take_jobs(struct pt_thread_pool *pool, bool owner)
{
    while (pool->first < pool->end) {
        size_t job = owner ? --pool->end : pool->first++;
        pthread_mutex_unlock(&pool->lock);
        pool->work(pool->context, job);
        pthread_mutex_lock(&pool->lock);
        if (++pool->finished == pool->jobs)
            pthread_cond_signal(&pool->done);
    }
}

/* Waking a core that has gone to sleep takes longer than most waits last. Called with the lock. */
static void spin_until(struct pt_thread_pool *pool, const atomic_size_t *counter, size_t until)
{
    pthread_mutex_unlock(&pool->lock);
    for (int i = 0; i < SPIN_YIELDS && *counter < until; i++)
        sched_yield();
    pthread_mutex_lock(&pool->lock);
}

static void *thread_main(void *context)
{
    struct pt_thread_pool *pool = context;
    /* It was started away from its owner, and is free to move only now that it is there. */
    sched_setaffinity(0, sizeof pool->cpus, &pool->cpus);
    pthread_mutex_lock(&pool->lock);
    while (!pool->stopping) {
        take_jobs(pool, false);
        spin_until(pool, &pool->rounds, pool->rounds + 1);
        if (pool->first == pool->end && !pool->stopping)
            pthread_cond_wait(&pool->wake, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

static void start_threads(struct pt_thread_pool *pool)
{
    bool known = !sched_getaffinity(0, sizeof pool->cpus, &pool->cpus);
    size_t spare = known ? (size_t)CPU_COUNT(&pool->cpus) - 1 : PT_MOST_POOL_THREADS;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    /* Left alone, a new thread can share its owner's core for much of a short job. */
    cpu_set_t others = pool->cpus;
    CPU_CLR((size_t)sched_getcpu(), &others);
    if (known && spare)
        pthread_attr_setaffinity_np(&attributes, sizeof others, &others);
    /* Signals are for the program's own threads. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    while (pool->size < PT_MIN(spare, PT_MOST_POOL_THREADS) &&
           !pthread_create(&pool->threads[pool->size], &attributes, thread_main, pool))
        pool->size++;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    pool->threads_started = true;
}

void pt_thread_pool_start(struct pt_thread_pool *pool, void (*work)(void *context, size_t job),
                          void *context, size_t jobs, bool threads)
{
    pt_thread_pool_finish(pool);
    if (threads && !pool->threads_started)
        start_threads(pool);
    pthread_mutex_lock(&pool->lock);
    pool->work = work;
    pool->context = context;
    pool->jobs = pool->end = jobs;
    pool->first = 0;
    pool->finished = 0;
    pool->rounds++;
    pthread_mutex_unlock(&pool->lock);
    if (threads)
        pthread_cond_broadcast(&pool->wake);
}

void pt_thread_pool_finish(struct pt_thread_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    take_jobs(pool, true);
    if (pool->finished < pool->jobs)
        spin_until(pool, &pool->finished, pool->jobs);
    while (pool->finished < pool->jobs)
        pthread_cond_wait(&pool->done, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}

void pt_thread_pool_deinit(struct pt_thread_pool *pool)
{
    pt_thread_pool_finish(pool);
    pthread_mutex_lock(&pool->lock);
    pool->stopping = true;
    pool->rounds++;
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_broadcast(&pool->wake);
    while (pool->size)
        pthread_join(pool->threads[--pool->size], NULL);
}
