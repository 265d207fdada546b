/* The fake's ring buffers, and waiting for them. */
#include "tests/support/fake_state.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

int fake_map(struct pt_kernel *kernel, int fd, size_t size, void **ring)
{
    struct fake_state *state = fake_state(kernel);
    struct fake_event *event = fake_event(state, fd);
    int status = event ? fake_call(state, FAKE_MAP) : -EBADF;
    if (status)
        return status;
    size_t page = (size_t)sysconf(_SC_PAGESIZE), data = size - page;
    if (size % page || size < page || data & (data - 1) || (event->cpu < 0 && event->attr.inherit))
        return -EINVAL;
    *ring = event->ring = calloc(1, size);
    fake_need(*ring);
    event->ring->data_offset = page;
    event->ring->data_size = data;
    state->fake.map_count++;
    return 0;
}

void fake_unmap(struct pt_kernel *kernel, void *ring, size_t size)
{
    (void)size;
    PT_EACH (event, &fake_state(kernel)->events)
        if (*event && (*event)->ring == ring)
            (*event)->ring = NULL;
    fake_state(kernel)->fake.map_count--;
    free(ring);
}

/* NULL stands for zeros. */
static void append(struct perf_event_mmap_page *ring, const void *bytes, size_t size)
{
    char *data = (char *)ring + ring->data_offset;
    for (size_t i = 0; i < size; i++)
        data[ring->data_head++ % ring->data_size] = bytes ? ((const char *)bytes)[i] : 0;
}

static void append_record(struct perf_event_mmap_page *ring, struct perf_event_header header,
                          const void *payload, size_t size)
{
    append(ring, &header, sizeof header);
    append(ring, payload, size);
    append(ring, NULL, header.size - sizeof header - size);
}

/* What sample_id_all adds to a record. */
static size_t trailer_size(const struct perf_event_attr *attr)
{
    uint64_t fields = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID |
                      PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER;
    return attr->sample_id_all ? 8 * (size_t)__builtin_popcountll(attr->sample_type & fields) : 0;
}

bool fake_push(struct fake_kernel *fake, int fd, uint32_t type, uint16_t misc, const void *payload,
               size_t size)
{
    struct fake_event *event = fake_event(fake_state(fake), fd);
    fake_need(event);
    struct fake_event *owner = event->output ? event->output : event;
    struct perf_event_mmap_page *ring = owner->ring;
    fake_need(ring);
    const uint64_t lost[] = {event->id, owner->lost};
    const struct perf_event_header header = {type, misc, sizeof header + (size + 7) / 8 * 8};
    const struct perf_event_header notice = {
        PERF_RECORD_LOST, 0, sizeof notice + sizeof lost + trailer_size(&event->attr)};
    uint64_t room = ring->data_size - (ring->data_head - ring->data_tail);
    if (room <= (uint64_t)header.size + (owner->lost ? notice.size : 0)) {
        owner->lost++;
        return false;
    }
    if (owner->lost)
        append_record(ring, notice, lost, sizeof lost);
    append_record(ring, header, payload, size);
    owner->lost = 0;
    owner->wake = true;
    return true;
}

/* Real descriptors, such as a child's or a pipe's, may be among them. */
static int poll_once(struct fake_state *state, struct pollfd *fds, size_t count)
{
    int ready = 0;
    for (size_t i = 0; i < count; i++) {
        struct pollfd *fd = &fds[i];
        struct fake_event *event = fake_event(state, fd->fd);
        fd->revents = 0;
        if (event) {
            bool gone = event->pid >= 0 && !event->descendants.len &&
                        fake_task_cpu(state, event->pid) == FAKE_GONE;
            event = event->output ? event->output : event;
            fd->revents = gone || !event->ring ? POLLHUP : event->wake ? POLLIN : 0;
            event->wake = false;
        } else if (fd->fd >= 0) {
            poll(fd, 1, 0);
        }
        ready += fd->revents != 0;
    }
    return ready;
}

int fake_wait(struct pt_kernel *kernel, struct pollfd *fds, size_t count, uint64_t deadline_ns)
{
    struct fake_state *state = fake_state(kernel);
    if (state->fake.on_wait)
        state->fake.on_wait(&state->fake, deadline_ns);
    int ready;
    /* Without a deadline, only something real can end the wait. */
    while (!(ready = poll_once(state, fds, count)) && deadline_ns == UINT64_MAX)
        usleep(1000);
    if (!ready && deadline_ns > state->fake.now_ns)
        fake_advance(&state->fake, deadline_ns - state->fake.now_ns);
    return ready;
}
