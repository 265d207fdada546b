#include "record/targets/heirs.h"

#include <string.h>

struct tap_reading {
    struct pt_reading reading;
    uint64_t lost;
};

/* The kernel's own `enabled` also runs while the thread is on other CPUs. */
static struct pt_error *queue(struct pt_heirs *heirs, const struct pt_tap *row, size_t column,
                              struct pt_notice notice)
{
    if (column != pt_heirs_clock(heirs)) {
        notice.slot = (uint32_t)column;
        notice.share.enabled = 0;
        return pt_vec_push(&heirs->due, notice);
    }
    notice.share = (struct pt_reading){.enabled = notice.share.running};
    for (notice.slot = 0; notice.slot < heirs->slots->len; notice.slot++)
        if (row[notice.slot].fds.len && pt_heirs_is_hardware(heirs, notice.slot))
            PT_TRY(pt_vec_push(&heirs->due, notice));
    return NULL;
}

static struct pt_error *drain(struct pt_heirs *heirs)
{
    size_t width = pt_heirs_tracker(heirs) + 1;
    for (size_t i = 0; i < heirs->taps.len; i++) {
        struct pt_notice notice;
        for (const struct perf_event_header *record;
             (record = pt_ring_next(&heirs->taps.at[i].ring));) {
            heirs->lost += pt_ring_lost(record);
            if (pt_notice_parse(record, &notice) &&
                (notice.kind == PT_NOTICE_SHARE) == (i % width != pt_heirs_tracker(heirs)))
                PT_TRY(queue(heirs, pt_heirs_row(heirs, i / width), i % width, notice));
        }
    }
    return NULL;
}

/*
 * A record can follow from one in a ring that has already been passed. A second pass finds all that
 * led up to the records of the first; what it finds beyond them waits for the next time.
 */
struct pt_error *pt_heirs_gather(struct pt_heirs *heirs)
{
    pt_notices *due = &heirs->due;
    if (heirs->ready) {
        due->len -= heirs->ready;
        memmove(due->at, due->at + heirs->ready, due->len * sizeof *due->at);
        heirs->ready = 0;
    }
    PT_TRY(drain(heirs));
    if (!due->len)
        return NULL;
    uint64_t horizon_ns = 0;
    PT_EACH (notice, due)
        horizon_ns = PT_MAX(horizon_ns, notice->time_ns);
    PT_TRY(drain(heirs));
    pt_notices_sort(due);
    while (heirs->ready < due->len && due->at[heirs->ready].time_ns <= horizon_ns)
        heirs->ready++;
    return NULL;
}

static bool read_tap(const struct pt_heirs *heirs, const struct pt_tap *tap,
                     struct tap_reading *sum)
{
    struct pt_kernel *kernel = heirs->board->kernel;
    *sum = (struct tap_reading){0};
    PT_EACH (fd, &tap->fds) {
        struct tap_reading one = {0};
        if (kernel->read(kernel, *fd, &one, sizeof one) < (ssize_t)sizeof one.reading)
            return false;
        sum->reading.value += one.reading.value;
        sum->reading.running += one.reading.running;
        sum->lost += one.lost;
    }
    return true;
}

void pt_heirs_count_lost(struct pt_heirs *heirs)
{
    uint64_t lost = 0;
    struct tap_reading sum;
    for (size_t i = 0; heirs->counts_lost && i < heirs->taps.len; i++)
        if (read_tap(heirs, &heirs->taps.at[i], &sum))
            lost += sum.lost;
    heirs->lost = PT_MAX(heirs->lost, lost);
}

bool pt_heirs_total(const struct pt_heirs *heirs, size_t slot, struct pt_reading *total)
{
    *total = (struct pt_reading){0};
    for (size_t i = 0; i < heirs->cpus.len; i++) {
        const struct pt_tap *row = pt_heirs_row(heirs, i);
        struct tap_reading counter, clock = {0};
        if (!read_tap(heirs, &row[slot], &counter))
            return false;
        if (row[slot].fds.len && pt_heirs_is_hardware(heirs, slot) &&
            !read_tap(heirs, &row[pt_heirs_clock(heirs)], &clock))
            return false;
        total->value += counter.reading.value;
        total->running += counter.reading.running;
        total->enabled += clock.reading.running;
    }
    return true;
}
