#include "report/check/workloads.h"

#include "lib/base/clock.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

enum {
    SPIN_TURNS = 100000 /* between two looks at the clock */
};

static bool loop(uint64_t turns)
{
    if (!turns)
        return true;
    uint64_t sum = 0;
#if defined(__x86_64__)
    __asm__ volatile(".p2align 4\n1: add %0, %1\n add %0, %1\n sub $1, %0\n jnz 1b"
                     : "+r"(turns), "+r"(sum)
                     :
                     : "cc");
#elif defined(__aarch64__)
    __asm__ volatile(".p2align 4\n1: add %1, %1, %0\n add %1, %1, %0\n subs %0, %0, #1\n b.ne 1b"
                     : "+r"(turns), "+r"(sum)
                     :
                     : "cc");
#else
    while (turns--)
        __asm__ volatile("" : "+r"(sum));
#endif
    return true;
}

/* One page, given back after each write: huge pages and memory limits then change nothing. */
static bool faults(uint64_t count)
{
    size_t size = (size_t)sysconf(_SC_PAGESIZE);
    char *page = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED)
        return false;
    bool works = true;
    for (uint64_t i = 0; works && i < count; i++) {
        *(volatile char *)page = 1;
        works = !madvise(page, size, MADV_DONTNEED);
    }
    munmap(page, size);
    return works;
}

static bool spin(uint64_t ns)
{
    uint64_t start = pt_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    while (pt_clock_ns(CLOCK_PROCESS_CPUTIME_ID) - start < ns)
        loop(SPIN_TURNS);
    return true;
}

/* Returns NULL if it failed. */
static void *thread_main(void *argument)
{
    uint64_t number = *(const uint64_t *)argument;
    char name[32];
    snprintf(name, sizeof name, THREAD_NAME "%u", (unsigned)number);
    bool works =
        !prctl(PR_SET_NAME, name) && faults(number * THREAD_FAULTS) && loop(number * THREAD_TURNS);
    return works ? argument : NULL;
}

static bool threads(uint64_t count)
{
    for (uint64_t number = 1; number <= count; number++) {
        pthread_t thread;
        void *worked;
        if (pthread_create(&thread, NULL, thread_main, &number) || pthread_join(thread, &worked) ||
            !worked)
            return false;
    }
    return true;
}

static bool run_and_report(bool (*work)(uint64_t size), uint64_t size)
{
    uint64_t start = pt_clock_ns(CLOCK_MONOTONIC);
    if (!work(size))
        return false;
    const struct workload_report report = {pt_clock_ns(CLOCK_PROCESS_CPUTIME_ID),
                                           pt_clock_ns(CLOCK_MONOTONIC) - start};
    return write(WORKLOAD_REPORT_FD, &report, sizeof report) == sizeof report;
}

bool workload_run(const char *name, const char *size)
{
    static const struct {
        const char *name;
        bool (*work)(uint64_t size);
    } workloads[] = {
        {WORKLOAD_LOOP, loop},
        {WORKLOAD_FAULTS, faults},
        {WORKLOAD_SPIN, spin},
        {WORKLOAD_THREADS, threads},
    };
    uint64_t number;
    for (size_t i = 0; i < PT_COUNT(workloads); i++)
        if (!strcmp(name, workloads[i].name) && pt_parse_u64(size, &number))
            return run_and_report(workloads[i].work, number);
    return false;
}
