/* populate PAGES: has the kernel fault that many pages in, which its counters do not see. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    size_t size = (argc > 1 ? strtoull(argv[1], NULL, 10) : 1) * (size_t)sysconf(_SC_PAGESIZE);
    return mmap(NULL, size, PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_POPULATE, -1, 0) ==
           MAP_FAILED;
}
