/*
 * Reads the events of inherited.h: empties their rings into one list of notices in order of time,
 * and reads the totals over all threads.
 */
#include "record/targets/inherited.h"

struct cpu_event_reading {
    struct pt_reading reading;
    uint64_t lost;
};

/* The kernel's own `enabled` also runs while the thread is on other CPUs. */
static struct pt_error *queue(struct pt_inherited *inherited, const struct pt_cpu_event *row,
                              size_t column, struct pt_notice notice)
{
    if (column != pt_inherited_clock(inherited)) {
        notice.slot = (uint32_t)column;
        notice.share.enabled = 0;
        return pt_vec_push(&inherited->queue.notices, notice);
    }
    notice.share = (struct pt_reading){.enabled = notice.share.running};
    for (notice.slot = 0; notice.slot < inherited->slots->len; notice.slot++)
        if (row[notice.slot].fds.len && pt_inherited_is_hardware(inherited, notice.slot))
            PT_TRY(pt_vec_push(&inherited->queue.notices, notice));
    return NULL;
}

static struct pt_error *drain(void *context)
{
    struct pt_inherited *inherited = context;
    size_t width = pt_inherited_tracker(inherited) + 1;
    for (size_t i = 0; i < inherited->cpu_events.len; i++) {
        struct pt_notice notice;
        for (const struct perf_event_header *record;
             (record = pt_ring_next(&inherited->cpu_events.at[i].ring));) {
            inherited->lost += pt_ring_lost(record);
            if (pt_notice_parse(record, &notice) &&
                (notice.kind == PT_NOTICE_SHARE) == (i % width != pt_inherited_tracker(inherited)))
                PT_TRY(queue(inherited, pt_inherited_row(inherited, i / width), i % width, notice));
        }
    }
    return NULL;
}

struct pt_error *pt_inherited_gather(struct pt_inherited *inherited)
{
    return pt_notice_queue_gather(&inherited->queue, drain, inherited);
}

static bool read_cpu_event(const struct pt_inherited *inherited, const struct pt_cpu_event *event,
                           struct cpu_event_reading *sum)
{
    struct pt_kernel *kernel = inherited->counting->kernel;
    *sum = (struct cpu_event_reading){0};
    PT_EACH (fd, &event->fds) {
        struct cpu_event_reading one = {0};
        if (kernel->read(kernel, *fd, &one, sizeof one) < (ssize_t)sizeof one.reading)
            return false;
        sum->reading.value += one.reading.value;
        sum->reading.running += one.reading.running;
        sum->lost += one.lost;
    }
    return true;
}

void pt_inherited_count_lost(struct pt_inherited *inherited)
{
    uint64_t lost = 0;
    struct cpu_event_reading sum;
    for (size_t i = 0; inherited->counts_lost && i < inherited->cpu_events.len; i++)
        if (read_cpu_event(inherited, &inherited->cpu_events.at[i], &sum))
            lost += sum.lost;
    inherited->lost = PT_MAX(inherited->lost, lost);
}

bool pt_inherited_total(const struct pt_inherited *inherited, size_t slot, struct pt_reading *total)
{
    *total = (struct pt_reading){0};
    for (size_t i = 0; i < inherited->cpus.len; i++) {
        const struct pt_cpu_event *row = pt_inherited_row(inherited, i);
        struct cpu_event_reading counter, clock = {0};
        if (!read_cpu_event(inherited, &row[slot], &counter))
            return false;
        if (row[slot].fds.len && pt_inherited_is_hardware(inherited, slot) &&
            !read_cpu_event(inherited, &row[pt_inherited_clock(inherited)], &clock))
            return false;
        total->value += counter.reading.value;
        total->running += counter.reading.running;
        total->enabled += clock.reading.running;
    }
    return true;
}
