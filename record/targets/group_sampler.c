#include "record/targets/group_sampler.h"

#include "lib/pmu/open.h"

#include <time.h>
#include <unistd.h>

enum {
    LARGEST_RING = 128 << 10, /* a quarter of what any user may lock for each CPU */
    /* A timer's count falls behind its group's time by about this whenever an event is opened. */
    SLACK_NS = 20000,
};

struct pt_group_sample {
    struct perf_event_header header;
    uint64_t id, time_ns;
    struct pt_group_head head; /* its times are the timer's own */
    uint64_t values[];
};

static struct pt_counter_group group_of(const struct pt_group_sampler *sampler)
{
    return pt_counters_group(sampler->set->counters, sampler->group);
}

static struct pt_kernel *kernel_of(const struct pt_group_sampler *sampler)
{
    return sampler->shared.ring.kernel;
}

static bool succeeds(struct pt_error *error)
{
    bool ok = !error;
    pt_error_destroy(error);
    return ok;
}

/* With two timers in the group. */
static size_t sample_bytes(const struct pt_group_sampler *sampler)
{
    return sizeof(struct pt_group_sample) +
           (sampler->leading + sampler->count + 2) * sizeof(uint64_t);
}

bool pt_group_sampler_open(struct pt_group_sampler *sampler, struct pt_kernel *kernel,
                           uint64_t *samples)
{
    size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE), pages = 1;
    while (pages * page_bytes < PT_MIN(*samples * sample_bytes(sampler), LARGEST_RING))
        pages *= 2;
    *samples = PT_MIN(*samples, pages * page_bytes / sample_bytes(sampler));
    struct perf_event_attr attr = pt_dummy_attr();
    attr.use_clockid = 1;
    attr.clockid = CLOCK_MONOTONIC;
    return succeeds(pt_shared_ring_init(&sampler->shared, kernel, attr, sampler->cpu, pages));
}

void pt_group_sampler_close(struct pt_group_sampler *sampler)
{
    pt_shared_ring_deinit(&sampler->shared);
}

static void start_disabled(struct perf_event_attr *attr)
{
    attr->disabled = 1;
}

bool pt_group_sampler_prepare(struct pt_group_sampler *sampler, uint64_t period_ns)
{
    const struct perf_event_attr attr = {
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_CPU_CLOCK,
        .sample_period = period_ns,
        .sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TIME | PERF_SAMPLE_READ,
    };
    const struct pt_target target = {sampler->cpu, PT_ANY, PT_ANY, .adjust = start_disabled,
                                     .monotonic_clock = true};
    /* Where throttling stops the whole group, it is the leader that tells of it. */
    if (sampler->joined_opening != sampler->set->openings &&
        !succeeds(pt_shared_ring_join(&sampler->shared, group_of(sampler).leader)))
        return false;
    sampler->joined_opening = sampler->set->openings;
    int fd = pt_counters_add_sampler(sampler->set->counters, sampler->group, attr, &target);
    return fd >= 0 &&
           succeeds(pt_shared_ring_join_with_id(&sampler->shared, fd, &sampler->next.id));
}

bool pt_group_sampler_start(struct pt_group_sampler *sampler)
{
    struct pt_kernel *kernel = kernel_of(sampler);
    sampler->next.started_ns = kernel->now_ns(kernel);
    return !kernel->ioctl(kernel, group_of(sampler).sampler, PERF_EVENT_IOC_ENABLE, 0);
}

bool pt_group_sampler_is_attached(const struct pt_group_sampler *sampler)
{
    return sampler->set->counters && sampler->joined_opening == sampler->set->openings;
}

static bool is_usable(const struct pt_group_sampler *sampler, const struct pt_group_sample *sample)
{
    return sample->header.size >= sample_bytes(sampler) - sizeof(uint64_t) &&
           sample->id == sampler->timer.id && sample->head.running == sample->head.enabled;
}

static void take_record(struct pt_group_sampler *sampler, const struct perf_event_header *record)
{
    sampler->throttled |= record->type == PERF_RECORD_THROTTLE;
    sampler->overflowed |= record->type == PERF_RECORD_LOST;
    bool is_sample = record->type == PERF_RECORD_SAMPLE && record->size >= sizeof *sampler->sample;
    sampler->sample = is_sample ? (const struct pt_group_sample *)record : NULL;
}

/* The kernel tells of a loss only with its next record, so a full ring counts as one. */
static bool is_full(const struct pt_group_sampler *sampler)
{
    return pt_ring_room(&sampler->shared.ring) < 2 * sample_bytes(sampler);
}

/* False at the end of the ring. */
static bool advance(struct pt_group_sampler *sampler)
{
    sampler->was_full |= is_full(sampler);
    const struct perf_event_header *record = pt_ring_next(&sampler->shared.ring);
    sampler->sample = NULL;
    if (record)
        take_record(sampler, record);
    else
        sampler->overflowed |= sampler->was_full;
    sampler->was_full &= record != NULL;
    return record;
}

uint64_t pt_group_sampler_peek(struct pt_group_sampler *sampler, uint64_t after_ns)
{
    do {
        const struct pt_group_sample *sample = sampler->sample;
        if (sampler->throttled || sampler->overflowed)
            return 0;
        if (sample && sample->time_ns > after_ns && is_usable(sampler, sample))
            return sample->time_ns;
    } while (advance(sampler));
    return 0;
}

static uint64_t between(uint64_t least, uint64_t value, uint64_t most)
{
    return PT_MAX(least, PT_MIN(value, most));
}

/* The timer's age at the sample, from the start of its count. That can take tens of µs to start. */
static uint64_t age_at_sample(struct pt_group_sampler *sampler)
{
    const struct pt_group_sample *sample = sampler->sample;
    size_t others = sampler->leading + sampler->count;
    uint64_t running_ns = sample->head.running;
    const uint64_t *count = &sample->values[others];
    /* The timer before it may still have been there. */
    count += sample->head.members > others + 1 && *count > running_ns + SLACK_NS;
    if (!sampler->timer.lead_ns)
        sampler->timer.lead_ns = running_ns - PT_MIN(*count, running_ns);
    return running_ns - sampler->timer.lead_ns;
}

void pt_group_sampler_publish(struct pt_group_sampler *sampler, struct pt_counting *counting)
{
    const struct pt_group_sample *sample = sampler->sample;
    struct pt_counter_set_cell *cells = sampler->set->cells.at + sampler->first;
    bool was_read = pt_group_sampler_was_read(sampler);
    uint64_t age_ns = age_at_sample(sampler);
    for (size_t i = 0; i < sampler->count; i++) {
        struct pt_counter_set_cell *cell = &cells[i];
        const struct pt_reading before = counting->readings.at[cell->series],
                                after = was_read ? cell->reading
                                                 : (struct pt_reading){0, UINT64_MAX, UINT64_MAX};
        /* The times may be out by microseconds, which must not make them go backwards. */
        const struct pt_reading reading = {
            cell->base.value + sample->values[sampler->leading + i],
            between(before.enabled, cell->base.enabled + sampler->timer.enabled_ns + age_ns,
                    after.enabled),
            between(before.running, cell->base.running + sampler->timer.running_ns + age_ns,
                    after.running)};
        pt_counting_set(counting, cell->series, reading, PT_LOADED);
        /* If it is opened again, it goes on from here. */
        if (!was_read)
            cell->reading = reading;
    }
}

void pt_group_sampler_publish_lost(struct pt_group_sampler *sampler, struct pt_counting *counting)
{
    struct pt_counter_set *set = sampler->set;
    for (size_t i = sampler->first; i < sampler->first + sampler->count; i++)
        counting->states.at[set->cells.at[i].series] = PT_INCOMPLETE;
    if (!set->unread_since_ns)
        set->unread_since_ns = counting->now_ns;
}

bool pt_group_sampler_was_read(const struct pt_group_sampler *sampler)
{
    return sampler->set->counters && sampler->set->raw_states.at[sampler->first] == PT_LOADED;
}

bool pt_group_sampler_has_waited(struct pt_group_sampler *sampler)
{
    const struct pt_reading *raw = &sampler->set->raw.at[sampler->first];
    uint64_t before_ns = sampler->waited_ns;
    sampler->waited_ns = raw->enabled - raw->running;
    return sampler->waited_ns != before_ns;
}

/* Up to the read. A stopped timer does not count, while its group's time goes on. */
static bool has_kept_counting(const struct pt_group_sampler *sampler)
{
    uint64_t time_ns = sampler->set->raw.at[sampler->first].running - sampler->timer.running_ns;
    return sampler->timer.id && pt_group_sampler_was_read(sampler) &&
           time_ns <= group_of(sampler).oldest_sampled + SLACK_NS;
}

/* On some kernels, an event that joins a running group never runs. */
static bool take_next_timer(struct pt_group_sampler *sampler)
{
    const struct pt_reading *raw = &sampler->set->raw.at[sampler->first];
    uint64_t age_ns = group_of(sampler).sampled;
    sampler->timer = (struct pt_group_timer){sampler->next.id, sampler->next.started_ns,
                                             raw->enabled - age_ns, raw->running - age_ns};
    sampler->next.id = 0;
    pt_counters_keep_samplers(sampler->set->counters, sampler->group, 1);
    return age_ns > 0;
}

enum pt_group_outcome pt_group_sampler_settle(struct pt_group_sampler *sampler, bool goes_on,
                                              const struct pt_group_read *read)
{
    struct pt_kernel *kernel = kernel_of(sampler);
    bool has_survived = read->start_ns >= read->overdue_ns && has_kept_counting(sampler);
    bool runs = goes_on && (!sampler->next.id || take_next_timer(sampler));
    if (!runs)
        pt_group_sampler_stop(sampler);
    while ((!runs || !sampler->sample || sampler->sample->time_ns <= read->end_ns) &&
           advance(sampler))
        continue;
    /* A full ring has no record of throttling. The recorder may also have been held up just now. */
    bool lacks_records = sampler->overflowed || sampler->was_full || is_full(sampler);
    bool has_stopped = sampler->throttled || (lacks_records && !has_survived &&
                                              kernel->now_ns(kernel) >= read->overdue_ns);
    sampler->throttled = sampler->overflowed = false;
    return has_stopped ? PT_GROUP_STOPPED : runs ? PT_GROUP_SAMPLED : PT_GROUP_UNSAMPLED;
}

void pt_group_sampler_stop(struct pt_group_sampler *sampler)
{
    if (sampler->set->counters)
        pt_counters_keep_samplers(sampler->set->counters, sampler->group, 0);
    sampler->timer.id = sampler->next.id = 0;
}
