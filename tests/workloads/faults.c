/*
 * faults COUNT [MS]: takes COUNT page faults, spread over at least MS milliseconds. Starting the
 * program takes some fifty more.
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    WINDOW_PAGES = 256
};

int main(int argc, char **argv)
{
    if (argc < 2) {
        fputs("usage: faults COUNT [MS]\n", stderr);
        return 2;
    }
    size_t count = strtoull(argv[1], NULL, 10), ms = argc > 2 ? strtoull(argv[2], NULL, 10) : 0;
    size_t page = (size_t)sysconf(_SC_PAGESIZE), size = WINDOW_PAGES * page;
    char *window = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (window == MAP_FAILED)
        return 1;
    madvise(window, size, MADV_NOHUGEPAGE);
    size_t steps = ms ? ms : 1;
    for (size_t step = 1, done = 0; step <= steps; step++) {
        for (; done < count * step / steps; done++) {
            if (done % WINDOW_PAGES == 0)
                madvise(window, size, MADV_DONTNEED);
            ((volatile char *)window)[done % WINDOW_PAGES * page] = 1;
        }
        if (ms)
            usleep(1000);
    }
    return 0;
}
