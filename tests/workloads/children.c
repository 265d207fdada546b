/*
 * children COUNT: starts COUNT short-lived processes called "child", one after the other. The nth
 * touches n % 500 pages. It prints each one's pid, and the page faults that
 * wait4 gave for it.
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static void be_child(size_t faults)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE), size = (faults + 1) * page;
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        _exit(1);
    prctl(PR_SET_NAME, "child");
    madvise(memory, size, MADV_NOHUGEPAGE);
    for (size_t i = 0; i < faults; i++)
        ((volatile char *)memory)[i * page] = 1;
    _exit(0);
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: children COUNT\n", stderr);
        return 2;
    }
    for (size_t i = 0, count = strtoull(argv[1], NULL, 10); i < count; i++) {
        pid_t pid = fork();
        if (!pid)
            be_child(i % 500);
        struct rusage usage;
        int status;
        if (pid < 0 || wait4(pid, &status, 0, &usage) != pid || status)
            return 1;
        printf("%d %ld\n", pid, usage.ru_minflt + usage.ru_majflt);
    }
    return 0;
}
