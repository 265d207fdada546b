/*
 * A steady load, among which five faults follow each other. Each has a process of its own, and
 * prints its name, its pid, and its start and end by the wall clock. The writer's file is
 * "written".
 */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    FAULT_MS = 1200,
    MEGABYTE = 1 << 20,
};

static double seconds(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void spin(double for_seconds)
{
    double end = seconds(CLOCK_THREAD_CPUTIME_ID) + for_seconds;
    while (seconds(CLOCK_THREAD_CPUTIME_ID) < end)
        continue;
}

static void serve(void)
{
    spin(0.0005);
    usleep(10000);
}

static void fork_child(void)
{
    if (!fork())
        _exit(0);
    wait(NULL);
}

static void take_memory(void)
{
    char *memory = mmap(NULL, 4 * (size_t)MEGABYTE, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        _exit(1);
    madvise(memory, 4 * (size_t)MEGABYTE, MADV_NOHUGEPAGE);
    memset(memory, 1, 4 * (size_t)MEGABYTE);
    usleep(8000);
}

static void use_cpu(void)
{
    spin(0.01);
}

static void write_and_sync(void)
{
    static const char block[MEGABYTE / 4] = {1};
    int fd = open("written", O_WRONLY | O_CREAT, 0600);
    if (write(fd, block, sizeof block) < 0 || fsync(fd) || close(fd))
        _exit(1);
}

/* It repeats the step for so long, or with 0 until it is killed. */
static pid_t start(const char *name, void (*step)(void), int for_ms)
{
    pid_t pid = fork();
    if (pid)
        return pid;
    prctl(PR_SET_NAME, name);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    double end = seconds(CLOCK_MONOTONIC) + for_ms / 1e3;
    while (!for_ms || seconds(CLOCK_MONOTONIC) < end)
        step();
    _exit(0);
}

int main(void)
{
    static const struct {
        const char *name;
        void (*step)(void);
        int calm_ms; /* before it */
    } faults[] = {{"storm", fork_child, 3000},
                  {"memory-hog", take_memory, 1500},
                  {"cpu-hog", use_cpu, 2200},
                  {"writer", write_and_sync, 1700}};
    pid_t load = start("load", serve, 0), service = start("service", serve, 0);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        usleep(1000 * faults[i].calm_ms);
        double begin = seconds(CLOCK_REALTIME);
        pid_t pid = start(faults[i].name, faults[i].step, FAULT_MS);
        int status;
        if (waitpid(pid, &status, 0) < 0 || status)
            return 1;
        dprintf(STDOUT_FILENO, "%s %d %.3f %.3f\n", faults[i].name, pid, begin,
                seconds(CLOCK_REALTIME));
    }
    usleep(1500000);
    kill(service, SIGSTOP);
    double stopped = seconds(CLOCK_REALTIME);
    usleep(3000000);
    dprintf(STDOUT_FILENO, "service %d %.3f %.3f\n", service, stopped, seconds(CLOCK_REALTIME));
    kill(service, SIGKILL);
    kill(load, SIGKILL);
    while (wait(NULL) > 0)
        continue;
    return 0;
}
