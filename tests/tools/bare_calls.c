/*
 * The least that any recorder must do, for benchmarks to compare with.
 *
 *   bare_calls ticks EVENTS MS COUNT   reads a group of software events on each CPU, every MS
 *   bare_calls count COMMAND...        counts four software events of a command
 *   bare_calls usage COMMAND...        prints a command's CPU microseconds and peak KiB
 */
#include <linux/perf_event.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    MOST_CPUS = 4096,
    MOST_EVENTS = 512
};

static void need(int condition, const char *what)
{
    if (condition)
        return;
    perror(what);
    exit(1);
}

static int open_group(int events, pid_t pid, int cpu)
{
    int leader = -1;
    for (int i = 0; i < events; i++) {
        struct perf_event_attr attr = {
            .type = PERF_TYPE_SOFTWARE,
            .size = sizeof attr,
            .config = 1 + (unsigned)i % 8,
            .read_format =
                PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
            .disabled = !i,
            .inherit = pid > 0,
            .enable_on_exec = pid > 0 && !i,
        };
        int fd = (int)syscall(SYS_perf_event_open, &attr, pid, cpu, leader, 0);
        need(fd >= 0, "perf_event_open");
        leader = i ? leader : fd;
    }
    return leader;
}

static void read_group(int leader)
{
    uint64_t words[3 + MOST_EVENTS];
    need(read(leader, words, sizeof words) > 0, "read");
}

static void tick(int events, long period_ms, long count)
{
    int leaders[MOST_CPUS], cpus = (int)sysconf(_SC_NPROCESSORS_ONLN);
    need(cpus <= MOST_CPUS, "too many CPUs");
    for (int cpu = 0; cpu < cpus; cpu++) {
        leaders[cpu] = open_group(events, -1, cpu);
        ioctl(leaders[cpu], PERF_EVENT_IOC_ENABLE, 0);
    }
    struct timespec next;
    clock_gettime(CLOCK_MONOTONIC, &next);
    while (count--) {
        next.tv_nsec += period_ms * 1000000;
        next.tv_sec += next.tv_nsec / 1000000000;
        next.tv_nsec %= 1000000000;
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &next, NULL);
        for (int cpu = 0; cpu < cpus; cpu++)
            read_group(leaders[cpu]);
    }
}

static struct rusage run(char **command, int events)
{
    int gate[2], status = 0;
    need(!pipe(gate), "pipe");
    pid_t child = fork();
    need(child >= 0, "fork");
    if (!child) {
        close(gate[1]);
        if (read(gate[0], &(char){0}, 1) == 1)
            execvp(*command, command);
        _exit(127);
    }
    int leader = open_group(events, child, -1);
    struct rusage usage = {0};
    need(write(gate[1], "", 1) == 1 && wait4(child, &status, 0, &usage) == child && !status,
         *command);
    if (events)
        read_group(leader);
    return usage;
}

int main(int argc, char **argv)
{
    if (argc == 5 && !strcmp(argv[1], "ticks")) {
        tick((int)strtol(argv[2], NULL, 10), strtol(argv[3], NULL, 10), strtol(argv[4], NULL, 10));
    } else if (argc > 2 && !strcmp(argv[1], "count")) {
        run(argv + 2, 4);
    } else if (argc > 2 && !strcmp(argv[1], "usage")) {
        struct rusage usage = run(argv + 2, 0);
        printf("%ld %ld\n",
               (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000 + usage.ru_utime.tv_usec +
                   usage.ru_stime.tv_usec,
               usage.ru_maxrss);
    } else {
        return 2;
    }
    return 0;
}
