/*
 * switches COUNT: two processes on the present CPU hand a byte back and forth COUNT times, which
 * takes two context switches each time. It prints the CPU time that both took, in nanoseconds.
 */
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static long long cpu_ns(int who)
{
    struct rusage usage;
    getrusage(who, &usage);
    return (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000000LL +
           (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1000LL;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: switches COUNT\n", stderr);
        return 2;
    }
    cpu_set_t here;
    CPU_ZERO(&here);
    CPU_SET((size_t)sched_getcpu(), &here);
    int there[2], back[2];
    if (sched_setaffinity(0, sizeof here, &here) || pipe(there) || pipe(back))
        return 1;
    pid_t child = fork();
    char byte = 0;
    for (long left = strtol(argv[1], NULL, 10); child >= 0 && left > 0; left--)
        if (child ? write(there[1], &byte, 1) != 1 || read(back[0], &byte, 1) != 1
                  : read(there[0], &byte, 1) != 1 || write(back[1], &byte, 1) != 1)
            return 1;
    if (child <= 0)
        return child < 0;
    waitpid(child, NULL, 0);
    printf("%lld\n", cpu_ns(RUSAGE_SELF) + cpu_ns(RUSAGE_CHILDREN));
    return 0;
}
