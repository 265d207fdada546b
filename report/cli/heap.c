#include "report/cli/heap.h"

#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    HUGE_PAGED_BYTES = 28 << 20,
    LEAST_MAPPED_BYTES = 4 << 20 /* of a later allocation that has a mapping of its own */
};

void cli_heap_use_huge_pages(void)
{
    /* The block has to come from the heap, and to stay in it when it is freed. */
    if (!mallopt(M_MMAP_THRESHOLD, HUGE_PAGED_BYTES + LEAST_MAPPED_BYTES))
        return;
    mallopt(M_TRIM_THRESHOLD, 2 * HUGE_PAGED_BYTES);
    char *block = malloc(HUGE_PAGED_BYTES);
    if (block)
        madvise(block - (uintptr_t)block % (size_t)getpagesize(), HUGE_PAGED_BYTES, MADV_HUGEPAGE);
    free(block);
    mallopt(M_MMAP_THRESHOLD, LEAST_MAPPED_BYTES);
}
