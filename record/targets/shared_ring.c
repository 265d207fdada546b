#include "record/targets/shared_ring.h"

#include "record/targets/counting.h"

#include <limits.h>

struct pt_error *pt_shared_ring_init(struct pt_shared_ring *shared, struct pt_kernel *kernel,
                                     struct perf_event_attr attr, int cpu, size_t pages)
{
    attr.disabled = 1;
    *shared = (struct pt_shared_ring){.fd = kernel->open(kernel, &attr, 0, cpu, -1, 0), .cpu = cpu};
    if (shared->fd < 0)
        return pt_dummy_error(kernel, -shared->fd, 0, cpu);
    struct pt_error *error = pt_ring_init(&shared->ring, kernel, shared->fd, pages);
    if (error)
        kernel->close(kernel, shared->fd);
    return error;
}

void pt_shared_ring_deinit(struct pt_shared_ring *shared)
{
    struct pt_kernel *kernel = shared->ring.kernel;
    pt_ring_deinit(&shared->ring);
    if (kernel)
        kernel->close(kernel, shared->fd);
}

struct pt_error *pt_shared_ring_join(const struct pt_shared_ring *shared, int fd)
{
    struct pt_kernel *kernel = shared->ring.kernel;
    int status = kernel->ioctl(kernel, fd, PERF_EVENT_IOC_SET_OUTPUT, (unsigned long)shared->fd);
    return status < 0 ? pt_fail_errno(-status, "cannot share a ring buffer between events") : NULL;
}

struct pt_error *pt_shared_ring_join_with_id(const struct pt_shared_ring *shared, int fd,
                                             uint64_t *id)
{
    struct pt_kernel *kernel = shared->ring.kernel;
    PT_TRY(pt_shared_ring_join(shared, fd));
    int status = kernel->ioctl(kernel, fd, PERF_EVENT_IOC_ID, (unsigned long)id);
    return status < 0 ? pt_fail_errno(-status, "cannot get the id of an event") : NULL;
}

struct pt_error *pt_shared_ring_open(const struct pt_shared_ring *shared,
                                     struct perf_event_attr attr, int tid, int *fd)
{
    struct pt_kernel *kernel = shared->ring.kernel;
    *fd = kernel->open(kernel, &attr, tid, shared->cpu, -1, 0);
    if (*fd < 0)
        return pt_dummy_error(kernel, -*fd, tid, shared->cpu);
    struct pt_error *error = pt_shared_ring_join(shared, *fd);
    if (error)
        kernel->close(kernel, *fd);
    return error;
}

struct pt_error *pt_shared_ring_drain(
    struct pt_shared_ring *shared,
    struct pt_error *(*take)(void *context, const struct perf_event_header *record), void *context,
    bool *lost)
{
    enum {
        LARGEST_RECORD = PATH_MAX + 128
    };
    size_t bytes = 0;
    for (const struct perf_event_header *record; (record = pt_ring_next(&shared->ring));) {
        bytes += record->size;
        /* The kernel tells of a loss only once there is room, so a full ring counts as one. */
        if (record->type == PERF_RECORD_LOST || bytes + LARGEST_RECORD > shared->ring.data_bytes) {
            *lost = true;
            break;
        }
        PT_TRY(take(context, record));
    }
    return NULL;
}
