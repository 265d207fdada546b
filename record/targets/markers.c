#include "record/targets/markers.h"

#include "lib/pmu/topology.h"

#include <string.h>
#include <unistd.h>

enum {
    RING_BYTES = 256 << 10, /* half of what any user may lock for each CPU */
    MOST_UNSORTED = 2048,
};

/* What `sample_type` puts at the end of every record. */
struct trailer {
    int32_t pid, tid;
    uint64_t id;
};

struct pt_error *pt_markers_init(struct pt_markers *markers, struct pt_counting *counting)
{
    *markers = (struct pt_markers){.counting = counting};
    PT_TRY(pt_topology_list(counting->kernel, "online", &markers->cpus));
    PT_TRY(pt_vec_resize(&markers->rings, markers->cpus.len));
    size_t pages = PT_MAX(RING_BYTES / (size_t)getpagesize(), 1);
    for (size_t i = 0; i < markers->cpus.len; i++)
        PT_TRY(pt_shared_ring_init(&markers->rings.at[i], counting->kernel, pt_dummy_attr(),
                                   markers->cpus.at[i], pages));
    return NULL;
}

void pt_markers_deinit(struct pt_markers *markers)
{
    PT_EACH (event, &markers->events)
        markers->counting->kernel->close(markers->counting->kernel, event->fd);
    PT_EACH (ring, &markers->rings)
        pt_shared_ring_deinit(ring);
    pt_vec_deinit(&markers->cpus);
    pt_vec_deinit(&markers->rings);
    pt_vec_deinit(&markers->events);
    pt_vec_deinit(&markers->sightings);
    *markers = (struct pt_markers){0};
}

struct pt_error *pt_markers_open(struct pt_markers *markers, int tid, uint32_t owner,
                                 enum pt_marker_kind kind)
{
    struct perf_event_attr attr = pt_dummy_attr();
    attr.inherit = attr.context_switch = attr.task = attr.sample_id_all = 1;
    attr.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_ID;
    PT_EACH (ring, &markers->rings) {
        PT_TRY(pt_vec_reserve(&markers->events, markers->events.len + 1));
        struct pt_kernel *kernel = markers->counting->kernel;
        struct pt_marker *event = &markers->events.at[markers->events.len];
        *event = (struct pt_marker){.owner = owner, .kind = kind};
        PT_TRY(pt_shared_ring_open(ring, attr, tid, &event->fd));
        markers->events.len++;
        int status = kernel->ioctl(kernel, event->fd, PERF_EVENT_IOC_ID, (unsigned long)&event->id);
        if (status < 0)
            return pt_fail_errno(-status, "cannot tell the events of thread %d apart", tid);
    }
    return NULL;
}

void pt_markers_close(struct pt_markers *markers, uint32_t owner)
{
    size_t kept = 0;
    PT_EACH (event, &markers->events) {
        if (event->owner == owner)
            markers->counting->kernel->close(markers->counting->kernel, event->fd);
        else
            markers->events.at[kept++] = *event;
    }
    markers->events.len = kept;
}

static int by_id(const void *id, const void *event)
{
    uint64_t left = *(const uint64_t *)id, right = ((const struct pt_marker *)event)->id;
    return (left > right) - (left < right);
}

static struct pt_error *take_record(void *context, const struct perf_event_header *record)
{
    struct pt_markers *markers = context;
    struct trailer trailer;
    if (record->size < sizeof *record + sizeof trailer || !markers->events.len)
        return NULL;
    /* It names the thread that wrote the record: for a birth, the parent. */
    memcpy(&trailer, (const char *)record + record->size - sizeof trailer, sizeof trailer);
    const struct pt_marker *event =
        bsearch(&trailer.id, markers->events.at, markers->events.len, sizeof *event, by_id);
    if (!event)
        return NULL;
    return pt_vec_push(&markers->sightings,
                       (struct pt_sighting){trailer.tid, event->owner, event->kind,
                                            record->type == PERF_RECORD_EXIT});
}

static int by_thread(const void *left, const void *right)
{
    const struct pt_sighting *a = left, *b = right;
    return a->tid != b->tid ? (a->tid > b->tid) - (a->tid < b->tid)
                            : (a->owner > b->owner) - (a->owner < b->owner);
}

static void merge_sightings(struct pt_markers *markers)
{
    struct pt_sighting *at = markers->sightings.at;
    if (markers->sorted == markers->sightings.len)
        return;
    qsort(at, markers->sightings.len, sizeof *at, by_thread);
    size_t kept = 1;
    PT_EACH (sighting, &markers->sightings) {
        if (by_thread(sighting, &at[kept - 1]))
            at[kept++] = *sighting;
        at[kept - 1].kinds |= sighting->kinds;
        at[kept - 1].exited |= sighting->exited;
    }
    markers->sorted = markers->sightings.len = kept;
}

struct pt_error *pt_markers_collect(struct pt_markers *markers)
{
    PT_EACH (ring, &markers->rings)
        PT_TRY(pt_shared_ring_drain(ring, take_record, markers, &markers->lost));
    if (markers->sightings.len > 2 * markers->sorted + MOST_UNSORTED)
        merge_sightings(markers);
    return NULL;
}

const struct pt_sighting *pt_markers_find(struct pt_markers *markers, int tid, size_t *count)
{
    merge_sightings(markers);
    const struct pt_sighting *at = markers->sightings.at;
    size_t low = 0;
    for (size_t high = markers->sorted; low < high;) {
        size_t middle = (low + high) / 2;
        if (at[middle].tid < tid)
            low = middle + 1;
        else
            high = middle;
    }
    for (*count = 0; low + *count < markers->sorted && at[low + *count].tid == tid;)
        ++*count;
    return *count ? at + low : NULL;
}

void pt_markers_forget_exited(struct pt_markers *markers)
{
    merge_sightings(markers);
    size_t kept = 0;
    PT_EACH (sighting, &markers->sightings)
        if (!sighting->exited)
            markers->sightings.at[kept++] = *sighting;
    markers->sorted = markers->sightings.len = kept;
}
