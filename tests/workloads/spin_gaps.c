/*
 * Spins on every CPU for so many milliseconds, and prints the nanoseconds that were taken from it:
 * the sum of the gaps between two looks at the clock.
 *
 * usage: spin_gaps MS
 */
#include <pthread.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    LEAST_GAP_NS = 500
};

struct spinner {
    pthread_t thread;
    int cpu;
    uint64_t ns, lost_ns;
};

static uint64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void *spin(void *context)
{
    struct spinner *spinner = context;
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET(spinner->cpu, &only);
    sched_setaffinity(0, sizeof only, &only);
    for (uint64_t before = now_ns(), end = before + spinner->ns, now; before < end; before = now) {
        now = now_ns();
        if (now - before >= LEAST_GAP_NS)
            spinner->lost_ns += now - before;
    }
    return NULL;
}

int main(int argc, char **argv)
{
    static struct spinner spinners[CPU_SETSIZE];
    cpu_set_t cpus;
    if (argc != 2 || sched_getaffinity(0, sizeof cpus, &cpus))
        return 2;
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        spinners[cpu] = (struct spinner){.cpu = cpu, .ns = strtoull(argv[1], NULL, 10) * 1000000};
        if (CPU_ISSET(cpu, &cpus) &&
            pthread_create(&spinners[cpu].thread, NULL, spin, &spinners[cpu]))
            return 1;
    }
    uint64_t lost_ns = 0;
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &cpus) && !pthread_join(spinners[cpu].thread, NULL))
            lost_ns += spinners[cpu].lost_ns;
    printf("%llu\n", (unsigned long long)lost_ns);
    return 0;
}
