/*
 * threads STEP...: runs the steps in order, then waits for its threads. A step is one of
 *
 *     NAME:FAULTS[:MS]   start a thread that takes that many page faults, over at least MS ms
 *     churn=COUNT        start and join COUNT threads called "churn", each taking 3 faults
 *     join               wait for the threads started so far
 *     say, wait          write a line to standard output; read one from standard input
 *     hold               threads started from now on wait for `release` before their faults
 *     stay               they write a line and wait for `release` after their faults
 *     leave-main         end only the main thread
 *     exec PROGRAM...    have a new thread take 500 faults and then execute PROGRAM
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

enum {
    MOST_THREADS = 4096,
    WINDOW_PAGES = 256
};

struct job {
    pthread_t thread;
    char name[16];
    size_t faults, ms;
    char **program;
    pthread_rwlock_t *hold, *stay;
};

static void say(void)
{
    if (write(STDOUT_FILENO, "ready\n", 6) < 0)
        abort();
}

static void pass(pthread_rwlock_t *gate)
{
    pthread_rwlock_rdlock(gate);
    pthread_rwlock_unlock(gate);
}

static void *work(void *argument)
{
    const struct job *job = argument;
    prctl(PR_SET_NAME, job->name);
    if (job->hold)
        pass(job->hold);
    size_t page = (size_t)sysconf(_SC_PAGESIZE), size = WINDOW_PAGES * page;
    volatile char *pages = mmap(NULL, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        abort();
    madvise((void *)pages, size, MADV_NOHUGEPAGE);
    for (size_t i = 0, slept = 0; i < job->faults; i++) {
        for (; slept < (i + 1) * job->ms / job->faults; slept++)
            usleep(1000);
        pages[i % WINDOW_PAGES * page] = 1;
        if (i % WINDOW_PAGES == WINDOW_PAGES - 1)
            madvise((void *)pages, size, MADV_DONTNEED);
    }
    munmap((void *)pages, size);
    if (job->stay) {
        say();
        pass(job->stay);
    }
    if (job->program)
        execvp(*job->program, job->program);
    return NULL;
}

static void start(struct job *job)
{
    if (pthread_create(&job->thread, NULL, work, job))
        abort();
}

static void churn(size_t count)
{
    while (count--) {
        struct job job = {.name = "churn", .faults = 3};
        start(&job);
        pthread_join(job.thread, NULL);
    }
}

static void parse(const char *step, struct job *job)
{
    size_t size = strcspn(step, ":");
    if (!step[size])
        abort();
    char *end;
    snprintf(job->name, sizeof job->name, "%.*s", (int)size, step);
    job->faults = strtoull(step + size + 1, &end, 10);
    job->ms = *end ? strtoull(end + 1, NULL, 10) : 0;
}

int main(int argc, char **argv)
{
    static struct job jobs[MOST_THREADS];
    static pthread_rwlock_t gate = PTHREAD_RWLOCK_INITIALIZER;
    struct job next = {0};
    size_t started = 0, joined = 0;
    for (int i = 1; i <= argc && started < MOST_THREADS; i++) {
        const char *step = i < argc ? argv[i] : "join";
        if (!strcmp(step, "join")) {
            while (joined < started)
                pthread_join(jobs[joined++].thread, NULL);
        } else if (!strcmp(step, "say")) {
            say();
        } else if (!strcmp(step, "hold") || !strcmp(step, "stay")) {
            pthread_rwlock_wrlock(*step == 'h' ? (next.hold = &gate) : (next.stay = &gate));
        } else if (!strcmp(step, "release")) {
            pthread_rwlock_unlock(&gate);
        } else if (!strcmp(step, "wait")) {
            for (int c = 0; c != '\n' && c != EOF;)
                c = getchar();
        } else if (!strcmp(step, "leave-main")) {
            pthread_exit(NULL);
        } else if (!strncmp(step, "churn=", 6)) {
            churn(strtoull(step + 6, NULL, 10));
        } else if (!strcmp(step, "exec")) {
            jobs[started] = (struct job){.name = "exec", .faults = 500, .program = argv + i + 1};
            start(&jobs[started++]);
            i = argc - 1;
        } else {
            jobs[started] = next;
            parse(step, &jobs[started]);
            start(&jobs[started++]);
        }
    }
    return 0;
}
