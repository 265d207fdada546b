/*
 * Maps an event's ring buffer, and reads the records that the kernel leaves in it. A record is read
 * in place, unless it wraps around the end of the buffer and has to be copied. The kernel never
 * overwrites unread records: when the buffer is full, it drops new ones and later says how many.
 */
#pragma once

#include "lib/pmu/kernel.h"

/* Zeroed, it is unmapped and has no records. */
struct pt_ring {
    struct pt_kernel *kernel;
    struct perf_event_mmap_page *control;
    size_t page_bytes, data_bytes;
    uint64_t tail;
    void *joined; /* room for a record that wraps around the end */
};

/*
 * Maps `pages` of data, a power of two or 0, for the event `fd`, which stays the caller's. Past the
 * user's limit on locked memory, the error's errno is EPERM.
 */
struct pt_error *pt_ring_init(struct pt_ring *ring, struct pt_kernel *kernel, int fd, size_t pages);
void pt_ring_deinit(struct pt_ring *ring);

/*
 * The next record, or NULL if there is none for now. It is aligned, all its `size` bytes can be
 * read, and it lasts until the next call, which gives its room back to the kernel. A header that
 * makes no sense drops all that is waiting, and comes back as a PERF_RECORD_LOST of one record.
 * Allocates nothing.
 */
const struct perf_event_header *pt_ring_next(struct pt_ring *ring);
/* How many bytes the kernel can still write. */
size_t pt_ring_room(const struct pt_ring *ring);
/* How many records this one says were dropped: 0 unless it is a PERF_RECORD_LOST. */
uint64_t pt_ring_lost(const struct perf_event_header *record);
