#include "lib/base/crew.h"

#include <sched.h>
#include <signal.h>

enum {
    STACK_BYTES = 256 << 10,
    LINGER_YIELDS = 500
};

void pt_crew_init(struct pt_crew *crew)
{
    *crew = (struct pt_crew){.lock = PTHREAD_MUTEX_INITIALIZER,
                             .wake = PTHREAD_COND_INITIALIZER,
                             .done = PTHREAD_COND_INITIALIZER};
}

/*
 * Called, and returns, with the lock held. The owner starts from the other end, so that from one
 * round to the next a job tends to stay on the core that has its data.
 */
static void take_jobs(struct pt_crew *crew, bool owner)
{
    while (crew->first < crew->end) {
        size_t job = owner ? --crew->end : crew->first++;
        pthread_mutex_unlock(&crew->lock);
        crew->work(crew->context, job);
        pthread_mutex_lock(&crew->lock);
        if (++crew->finished == crew->jobs)
            pthread_cond_signal(&crew->done);
    }
}

/* Waking a core that has gone to sleep takes longer than most waits last. Called with the lock. */
static void linger(struct pt_crew *crew, const atomic_size_t *counter, size_t until)
{
    pthread_mutex_unlock(&crew->lock);
    for (int i = 0; i < LINGER_YIELDS && *counter < until; i++)
        sched_yield();
    pthread_mutex_lock(&crew->lock);
}

static void *serve(void *context)
{
    struct pt_crew *crew = context;
    pthread_mutex_lock(&crew->lock);
    while (!crew->leaving) {
        take_jobs(crew, false);
        linger(crew, &crew->rounds, crew->rounds + 1);
        if (crew->first == crew->end && !crew->leaving)
            pthread_cond_wait(&crew->wake, &crew->lock);
    }
    pthread_mutex_unlock(&crew->lock);
    return NULL;
}

static void hire(struct pt_crew *crew)
{
    cpu_set_t cpus;
    bool known = !sched_getaffinity(0, sizeof cpus, &cpus);
    size_t spare = known ? (size_t)CPU_COUNT(&cpus) - 1 : PT_MOST_CREW;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    /* Left alone, a new thread can share its owner's core for much of a short job. */
    cpu_set_t others = cpus;
    CPU_CLR((size_t)sched_getcpu(), &others);
    if (known && spare)
        pthread_attr_setaffinity_np(&attributes, sizeof others, &others);
    /* Signals are for the program's own threads. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    while (crew->size < PT_MIN(spare, PT_MOST_CREW) &&
           !pthread_create(&crew->threads[crew->size], &attributes, serve, crew))
        crew->size++;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    for (size_t i = 0; known && i < crew->size; i++)
        pthread_setaffinity_np(crew->threads[i], sizeof cpus, &cpus);
    pthread_attr_destroy(&attributes);
    crew->hired = true;
}

void pt_crew_start(struct pt_crew *crew, void (*work)(void *context, size_t job), void *context,
                   size_t jobs, bool threads)
{
    if (threads && !crew->hired)
        hire(crew);
    pthread_mutex_lock(&crew->lock);
    crew->work = work;
    crew->context = context;
    crew->jobs = crew->end = jobs;
    crew->first = 0;
    crew->finished = 0;
    crew->rounds++;
    pthread_mutex_unlock(&crew->lock);
    if (threads)
        pthread_cond_broadcast(&crew->wake);
}

void pt_crew_finish(struct pt_crew *crew)
{
    pthread_mutex_lock(&crew->lock);
    take_jobs(crew, true);
    if (crew->finished < crew->jobs)
        linger(crew, &crew->finished, crew->jobs);
    while (crew->finished < crew->jobs)
        pthread_cond_wait(&crew->done, &crew->lock);
    pthread_mutex_unlock(&crew->lock);
}

void pt_crew_deinit(struct pt_crew *crew)
{
    pt_crew_finish(crew);
    pthread_mutex_lock(&crew->lock);
    crew->leaving = true;
    crew->rounds++;
    pthread_mutex_unlock(&crew->lock);
    pthread_cond_broadcast(&crew->wake);
    while (crew->size)
        pthread_join(crew->threads[--crew->size], NULL);
}
