#include "lib/pmu/ring.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct lost_record {
    struct perf_event_header header;
    uint64_t id, count;
};

struct pt_error *pt_ring_init(struct pt_ring *ring, struct pt_kernel *kernel, int fd, size_t pages)
{
    size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE), data_bytes = pages * page_bytes;
    *ring = (struct pt_ring){0};
    void *memory, *joined = pages ? malloc(PT_MIN(data_bytes, UINT16_MAX)) : NULL;
    if (pages && !joined)
        return pt_fail_memory();
    int status = kernel->map(kernel, fd, page_bytes + data_bytes, &memory);
    if (status < 0) {
        free(joined);
        return pt_fail_errno(
            -status, "cannot map a ring buffer of %zu KiB%s", (page_bytes + data_bytes) / 1024,
            status == -EPERM ? " (raise kernel.perf_event_mlock_kb or ulimit -l)" : "");
    }
    *ring = (struct pt_ring){kernel, memory, page_bytes, data_bytes, 0, joined};
    return NULL;
}

void pt_ring_deinit(struct pt_ring *ring)
{
    if (ring->control)
        ring->kernel->unmap(ring->kernel, ring->control, ring->page_bytes + ring->data_bytes);
    free(ring->joined);
    *ring = (struct pt_ring){0};
}

const struct perf_event_header *pt_ring_next(struct pt_ring *ring)
{
    if (!ring->data_bytes)
        return NULL;
    __atomic_store_n(&ring->control->data_tail, ring->tail, __ATOMIC_RELEASE);
    uint64_t waiting = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE) - ring->tail;
    if (!waiting)
        return NULL;

    const char *data = (const char *)ring->control + ring->page_bytes;
    size_t offset = ring->tail & (ring->data_bytes - 1), before_end = ring->data_bytes - offset;
    const struct perf_event_header *record = (const void *)(data + offset);
    size_t size = offset % 8 ? 0 : record->size;
    if (!size || size % 8 || size > waiting || waiting > ring->data_bytes) {
        static const struct lost_record lost = {{PERF_RECORD_LOST, 0, sizeof lost}, 0, 1};
        ring->tail += waiting;
        return &lost.header;
    }
    ring->tail += size;
    if (size <= before_end)
        return record;
    memcpy(ring->joined, record, before_end);
    memcpy((char *)ring->joined + before_end, data, size - before_end);
    return ring->joined;
}

size_t pt_ring_room(const struct pt_ring *ring)
{
    uint64_t used =
        __atomic_load_n(&ring->control->data_head, __ATOMIC_RELAXED) - ring->control->data_tail;
    return ring->data_bytes - PT_MIN(used, ring->data_bytes);
}

uint64_t pt_ring_lost(const struct perf_event_header *record)
{
    bool lost = record->type == PERF_RECORD_LOST && record->size >= sizeof(struct lost_record);
    return lost ? ((const struct lost_record *)record)->count : 0;
}
