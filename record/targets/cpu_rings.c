#include "record/targets/cpu_rings.h"

#include "lib/pmu/topology.h"
#include "record/targets/descriptors.h"

#include <errno.h>
#include <time.h>
#include <unistd.h>

enum {
    LARGEST_RING = 4 << 20, /* holds tens of thousands of context switches */
    SMALL_RING = 512 << 10, /* as much as any user may lock for each CPU */
    ALL_RINGS = 64 << 20,   /* unless that would make them smaller than the above */
    WAKE_AT_ONE_IN = 8,     /* of a ring: the rest is for the time that the recorder has to wait */
    FULL_AT_ONE_IN = 16,    /* of a ring left free, which may be too little for a large group */
};

/* How a sample starts, and how every other record ends. */
struct sample_start {
    uint64_t id;
    struct pt_task task;
    uint64_t time_ns;
};

struct record_end {
    struct pt_task task;
    uint64_t time_ns, id;
};

struct perf_event_attr pt_cpu_rings_attr(uint64_t config)
{
    return (struct perf_event_attr){
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof(struct perf_event_attr),
        .config = config,
        .sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
        .sample_id_all = 1,
        .use_clockid = 1,
        .clockid = CLOCK_MONOTONIC,
    };
}

struct pt_error *pt_cpu_rings_join(const struct pt_cpu_rings *rings, size_t ring, int fd,
                                   uint64_t *id)
{
    return pt_shared_ring_join_with_id(&rings->list.at[ring].shared, fd, id);
}

struct pt_error *pt_cpu_rings_track(struct pt_cpu_rings *rings, size_t index)
{
    struct pt_cpu_ring *ring = &rings->list.at[index];
    struct perf_event_attr attr = pt_cpu_rings_attr(PERF_COUNT_SW_DUMMY);
    attr.task = attr.comm = attr.comm_exec = 1;
    if (ring->tracker >= 0)
        rings->kernel->close(rings->kernel, ring->tracker);
    struct pt_error *error = pt_shared_ring_open(&ring->shared, attr, PT_ANY, &ring->tracker);
    if (!error)
        return NULL;
    ring->tracker = -1;
    if (pt_error_errno(error) != ENODEV)
        return error;
    pt_error_destroy(error);
    return NULL;
}

static void close_rings(struct pt_cpu_rings *rings)
{
    PT_EACH (ring, &rings->list) {
        if (ring->tracker >= 0)
            rings->kernel->close(rings->kernel, ring->tracker);
        pt_shared_ring_deinit(&ring->shared);
    }
    rings->list.len = 0;
}

static struct pt_error *open_rings(struct pt_cpu_rings *rings, const pt_ints *cpus, size_t pages)
{
    struct perf_event_attr attr = pt_cpu_rings_attr(PERF_COUNT_SW_DUMMY);
    attr.watermark = 1;
    attr.wakeup_watermark = (uint32_t)(pages * (size_t)sysconf(_SC_PAGESIZE) / WAKE_AT_ONE_IN);
    PT_EACH (cpu, cpus) {
        PT_TRY(pt_vec_push(&rings->list, (struct pt_cpu_ring){.tracker = -1}));
        PT_TRY(pt_shared_ring_init(&rings->list.at[rings->list.len - 1].shared, rings->kernel, attr,
                                   *cpu, pages));
    }
    return NULL;
}

static struct pt_error *open_largest_rings(struct pt_cpu_rings *rings, const pt_ints *cpus)
{
    size_t bytes = LARGEST_RING;
    while (bytes > SMALL_RING && bytes * cpus->len > ALL_RINGS)
        bytes /= 2;
    for (size_t pages = bytes / (size_t)sysconf(_SC_PAGESIZE);; pages /= 2) {
        struct pt_error *error = open_rings(rings, cpus, pages);
        if (!error || pt_error_errno(error) != EPERM || pages == 1)
            return error;
        pt_error_destroy(error);
        close_rings(rings);
    }
}

struct pt_error *pt_cpu_rings_init(struct pt_cpu_rings *rings, struct pt_counting *counting)
{
    pt_ints cpus = {0};
    rings->kernel = counting->kernel;
    struct pt_error *error = pt_topology_list(counting->kernel, "present", &cpus);
    counting->descriptors += 2 * cpus.len;
    error = error ? error : pt_descriptors_require(counting->descriptors);
    error = error ? error : open_largest_rings(rings, &cpus);
    pt_vec_deinit(&cpus);
    PT_TRY(error);
    for (size_t i = 0; i < rings->list.len; i++) {
        PT_TRY(pt_cpu_rings_track(rings, i));
        PT_TRY(pt_vec_push(&counting->polls, (struct pollfd){rings->list.at[i].shared.fd, POLLIN}));
    }
    return pt_vec_reserve(&rings->ready, rings->list.len);
}

void pt_cpu_rings_deinit(struct pt_cpu_rings *rings)
{
    close_rings(rings);
    pt_vec_deinit(&rings->list);
    pt_vec_deinit(&rings->ready);
}

uint32_t pt_cpu_rings_find(const struct pt_cpu_rings *rings, int cpu)
{
    PT_EACH (ring, &rings->list)
        if (ring->shared.cpu == cpu)
            return (uint32_t)(ring - rings->list.at);
    return PT_NONE;
}

static bool decode_sample(const void *body, size_t size, struct pt_cpu_record *record)
{
    const struct sample_start *start = body;
    if (size < sizeof *start)
        return false;
    record->id = start->id;
    record->task = start->task;
    record->time_ns = start->time_ns;
    record->kind = size == sizeof *start ? PT_CPU_RUNNING : PT_CPU_READING;
    if (size < sizeof *start + sizeof *record->head)
        return record->kind == PT_CPU_RUNNING;
    record->head = (const void *)(start + 1);
    record->values = (const void *)(record->head + 1);
    return record->head->members == (size - sizeof *start - sizeof *record->head) / 8;
}

/* False if the record is of no interest. A loss keeps the time of the record before it. */
static bool decode(const struct perf_event_header *header, struct pt_cpu_record *record)
{
    size_t size = header->size - sizeof *header;
    if (header->type == PERF_RECORD_SAMPLE)
        return decode_sample(header + 1, size, record);
    if (header->type == PERF_RECORD_LOST || header->type == PERF_RECORD_THROTTLE) {
        record->kind = PT_CPU_LOST;
        return true;
    }
    if (size < sizeof(struct record_end))
        return false;
    struct pt_cursor body = pt_cursor_over(header + 1, size - sizeof(struct record_end));
    const struct record_end *end = (const void *)(body.at + body.left);
    record->id = end->id;
    record->task = end->task;
    record->time_ns = end->time_ns;
    switch (header->type) {
    case PERF_RECORD_SWITCH_CPU_WIDE:
        record->kind = header->misc & PERF_RECORD_MISC_SWITCH_OUT ? PT_CPU_LEAVE : PT_CPU_ENTER;
        return true;
    case PERF_RECORD_FORK:
    case PERF_RECORD_COMM:
    case PERF_RECORD_EXIT:
        record->kind = PT_CPU_TASK;
        record->change = pt_task_record_read(*header, &body);
        return !body.failed;
    default:
        return false;
    }
}

/*
 * Whether the ring's next record is due. The kernel tells of a loss only with its next record,
 * which may never come, so a ring that was nearly full counts as one.
 */
static bool fetch(struct pt_cpu_ring *ring, uint64_t until_ns)
{
    struct pt_ring *buffer = &ring->shared.ring;
    while (!ring->has_next) {
        ring->was_full |= pt_ring_room(buffer) < buffer->data_bytes / FULL_AT_ONE_IN;
        const struct perf_event_header *header = pt_ring_next(buffer);
        if (!header && !ring->was_full)
            return false;
        ring->next.kind = PT_CPU_LOST;
        ring->has_next = !header || decode(header, &ring->next);
        ring->was_full &= !ring->has_next || ring->next.kind != PT_CPU_LOST;
    }
    return ring->next.time_ns <= until_ns;
}

const struct pt_cpu_record *pt_cpu_rings_peek(struct pt_cpu_rings *rings, size_t ring)
{
    return fetch(&rings->list.at[ring], UINT64_MAX) ? &rings->list.at[ring].next : NULL;
}

void pt_cpu_rings_skip(struct pt_cpu_rings *rings, size_t ring)
{
    rings->list.at[ring].has_next = false;
}

static void sift_down(struct pt_cpu_ring **heap, size_t count, size_t i)
{
    for (size_t child; (child = 2 * i + 1) < count; i = child) {
        child += child + 1 < count && heap[child + 1]->next.time_ns < heap[child]->next.time_ns;
        struct pt_cpu_ring *parent = heap[i];
        if (parent->next.time_ns <= heap[child]->next.time_ns)
            return;
        heap[i] = heap[child];
        heap[child] = parent;
    }
}

/*
 * A record that is still being written can be missed, and then comes late. But whatever led up to a
 * record, such as its task's birth on another CPU, was written before `until_ns`, and is there.
 */
struct pt_error *pt_cpu_rings_drain(struct pt_cpu_rings *rings, uint64_t until_ns,
                                    struct pt_error *(*take)(void *context,
                                                             const struct pt_cpu_record *record),
                                    void *context)
{
    struct pt_cpu_ring **heap = rings->ready.at;
    size_t count = 0;
    PT_EACH (ring, &rings->list) {
        ring->next.ring = (size_t)(ring - rings->list.at);
        if (fetch(ring, until_ns))
            heap[count++] = ring;
    }
    for (size_t i = count / 2; i--;)
        sift_down(heap, count, i);
    while (count) {
        heap[0]->has_next = false;
        PT_TRY(take(context, &heap[0]->next));
        if (!fetch(heap[0], until_ns))
            heap[0] = heap[--count];
        sift_down(heap, count, 0);
    }
    return NULL;
}
