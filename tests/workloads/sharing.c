/*
 * sharing MODE [ROUNDS]: two threads, "left" and "right", that each write ROUNDS times.
 *
 *   false    to neighbouring elements of `tallies`, in one cache line
 *   true     to `total`
 *   padded   to `spaced`, a line each
 *   pages    once to each of their half of the pages of `field`, which lies in .bss
 *   where    only prints those variables' addresses
 *
 * With --wait before the mode, it first prints a line and waits for one.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    PAGES = 64,
    MOST_PAGE_BYTES = 65536
};

static _Alignas(64) long tallies[8];
static _Alignas(64) long total[8] = {1};
static _Alignas(64) long spaced[2][16];
static _Alignas(MOST_PAGE_BYTES) char field[PAGES * MOST_PAGE_BYTES];

struct job {
    const char *name;
    long *counter, rounds;
    volatile char *pages;
};

static void *work(void *context)
{
    const struct job *job = context;
    pthread_setname_np(pthread_self(), job->name);
    for (long i = 0; job->counter && i < job->rounds; i++)
        __atomic_fetch_add(job->counter, 1, __ATOMIC_RELAXED);
    for (long i = 0; !job->counter && i < PAGES / 2; i++)
        job->pages[i * MOST_PAGE_BYTES] = 1;
    return NULL;
}

int main(int argc, char **argv)
{
    if (argc > 1 && !strcmp(argv[1], "--wait")) {
        if (write(STDOUT_FILENO, "ready\n", 6) != 6 || getchar() == EOF)
            return 1;
        argc--;
        argv++;
    }
    const char *mode = argc > 1 ? argv[1] : "false";
    if (!strcmp(mode, "where")) {
        printf("tallies %p\ntotal %p\nspaced %p\n", (void *)tallies, (void *)total, (void *)spaced);
        return 0;
    }
    madvise(field, sizeof field, MADV_NOHUGEPAGE);
    struct job jobs[2];
    pthread_t threads[2];
    for (long i = 0; i < 2; i++) {
        jobs[i] = (struct job){i ? "right" : "left", NULL, argc > 2 ? atol(argv[2]) : 10000000,
                               field + i * (long)sizeof field / 2};
        if (strcmp(mode, "pages") != 0)
            jobs[i].counter = !strcmp(mode, "true")     ? total
                              : !strcmp(mode, "padded") ? spaced[i]
                                                        : &tallies[i];
        if (pthread_create(&threads[i], NULL, work, &jobs[i]))
            return 1;
    }
    return pthread_join(threads[0], NULL) || pthread_join(threads[1], NULL);
}
