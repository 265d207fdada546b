/*
 * births CHAINS [STAYERS]: keeps threads being born. In each chain, a thread starts its successor
 * and exits. Meanwhile STAYERS more are started, some 200 us apart, and stay.
 *
 * It writes a line once the chains run. For each number that it then reads, every chain and every
 * stayer calls getppid that often, and it writes another line.
 */
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    STACK_BYTES = 256 << 10
};

struct orders {
    atomic_long calls, number;
    sem_t wake, done;
    long stayers;
};

struct chain {
    struct orders *orders;
    long obeyed;
};

static void start(void *(*work)(void *), void *argument)
{
    pthread_attr_t attr;
    pthread_attr_init(&attr);
    pthread_attr_setdetachstate(&attr, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attr, STACK_BYTES);
    while (pthread_create(&(pthread_t){0}, &attr, work, argument))
        usleep(100);
    pthread_attr_destroy(&attr);
}

static void obey(struct orders *orders)
{
    for (long i = 0; i < orders->calls; i++)
        getppid();
    sem_post(&orders->done);
}

static void *pass_on(void *argument)
{
    struct chain *chain = argument;
    if (chain->obeyed < chain->orders->number) {
        chain->obeyed++;
        obey(chain->orders);
    }
    start(pass_on, chain);
    return NULL;
}

static void *stay(void *argument)
{
    struct orders *orders = argument;
    while (!sem_wait(&orders->wake)) {
        long number = orders->number;
        obey(orders);
        /* Each must do its own share, or one that is not counted could go unnoticed. */
        while (orders->number == number)
            usleep(20000);
    }
    return NULL;
}

static void *start_stayers(void *argument)
{
    struct orders *orders = argument;
    for (long i = 0; i < orders->stayers; i++) {
        start(stay, orders);
        usleep(150);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    static struct orders orders;
    static struct chain chains[256];
    long count = argc > 1 ? strtol(argv[1], NULL, 10) : -1;
    if (count < 0 || count > (long)(sizeof chains / sizeof *chains))
        return 2;
    orders.stayers = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    sem_init(&orders.wake, 0, 0);
    sem_init(&orders.done, 0, 0);
    for (long i = 0; i < count; i++) {
        chains[i].orders = &orders;
        start(pass_on, &chains[i]);
    }
    start(start_stayers, &orders);
    char line[32];
    while (puts("ready") >= 0 && !fflush(stdout) && fgets(line, sizeof line, stdin)) {
        orders.calls = strtol(line, NULL, 10);
        orders.number++;
        for (long i = 0; i < orders.stayers; i++)
            sem_post(&orders.wake);
        for (long i = 0; i < count + orders.stayers; i++)
            sem_wait(&orders.done);
    }
    _exit(0);
}
