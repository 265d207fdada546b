#include "record/targets/sampled_ticks.h"

#include "lib/base/parse.h"
#include "lib/linux/small_file.h"
#include "record/targets/descriptors.h"

#include <time.h>

#define NEVER_NS UINT64_MAX
/* After multiplexing, or timers that gave few ticks. */
#define RETRY_NS (60 * PT_SECOND)
/* After the recorder was held up while it started them. */
#define RETRY_SOON_NS PT_SECOND

enum {
    READS_IN_A_START = 8 /* starting a timer can take as long as so many reads of its group */
};

void pt_sampled_ticks_deinit(struct pt_sampled_ticks *ticks)
{
    PT_EACH (group, &ticks->groups)
        pt_group_sampler_close(group);
    pt_vec_deinit(&ticks->groups);
}

struct pt_error *pt_sampled_ticks_add(struct pt_sampled_ticks *ticks, struct pt_counter_set *set,
                                      int cpu)
{
    for (size_t i = 0; i < pt_counters_groups(set->counters); i++) {
        const struct pt_counter_group group = pt_counters_group(set->counters, i);
        PT_TRY(pt_vec_push(&ticks->groups, (struct pt_group_sampler){set, cpu, i, group.first,
                                                                     group.count, group.leading}));
    }
    return NULL;
}

void pt_sampled_ticks_map(struct pt_sampled_ticks *ticks, uint64_t period_ns)
{
    struct pt_counting *counting = ticks->counting;
    counting->descriptors += PT_GROUP_SAMPLER_DESCRIPTORS * ticks->groups.len;
    bool works = pt_descriptors_allow(counting->descriptors);
    ticks->period_ns = period_ns;
    ticks->ring_samples = 2 * PT_SECOND / period_ns;
    PT_EACH (group, &ticks->groups)
        works = works && pt_group_sampler_open(group, counting->kernel, &ticks->ring_samples);
    /* What they hold may be needed for something else. */
    if (!works)
        pt_sampled_ticks_deinit(ticks);
}

/* Half of what the kernel allows between two scheduler ticks, a limit that it can lower. */
static uint64_t most_samples(const struct pt_kernel *kernel)
{
    int64_t rate;
    struct timespec scheduler_tick;
    if (!pt_read_int(&rate, "%s/sys/kernel/perf_event_max_sample_rate", kernel->procfs) ||
        clock_getres(CLOCK_MONOTONIC_COARSE, &scheduler_tick))
        return 0;
    return (uint64_t)rate * (uint64_t)scheduler_tick.tv_nsec / PT_SECOND / 2;
}

static void put_off(struct pt_sampled_ticks *ticks, uint64_t until_ns)
{
    ticks->retry_ns = PT_MAX(ticks->retry_ns, until_ns);
}

static bool are_all_open(const struct pt_sampled_ticks *ticks)
{
    PT_EACH (group, &ticks->groups)
        if (!group->set->counters)
            return false;
    return true;
}

/* How many ticks after this one the timers can go on for. */
static uint64_t reach_of(const struct pt_sampled_ticks *ticks, uint64_t due_ns)
{
    const struct pt_tick_timers *timers = &ticks->timers;
    uint64_t given = timers->on ? (due_ns - timers->due_ns) / ticks->period_ns : UINT64_MAX;
    return timers->most_samples - PT_MIN(given, timers->most_samples);
}

static uint64_t span_of(const struct pt_sampled_ticks *ticks, const struct pt_tick_plan *plan)
{
    /* The other half of a ring is for when the recorder is late. */
    return PT_MIN(plan->wanted, ticks->proven ? ticks->ring_samples / 2 : PT_FEWEST_SAMPLED_TICKS);
}

void pt_sampled_ticks_start(struct pt_sampled_ticks *ticks, const struct pt_tick_plan *plan)
{
    struct pt_kernel *kernel = ticks->counting->kernel;
    uint64_t span = span_of(ticks, plan);
    if (!ticks->ready || span < PT_FEWEST_SAMPLED_TICKS || reach_of(ticks, plan->due_ns) >= span ||
        plan->due_ns < ticks->retry_ns || !are_all_open(ticks))
        return;
    /* Every tick of a timer is as late as its start. */
    if (kernel->now_ns(kernel) - ticks->counting->origin_ns > plan->due_ns + ticks->period_ns / 4)
        return;
    ticks->next = (struct pt_tick_timers){true, plan->due_ns, most_samples(kernel)};
    bool works = ticks->next.most_samples >= PT_FEWEST_SAMPLED_TICKS;
    PT_EACH (group, &ticks->groups)
        works = works && pt_group_sampler_prepare(group, ticks->period_ns);
    ticks->started_ns = kernel->now_ns(kernel);
    /* If that took whole periods, they are taken to have started that much earlier. */
    uint64_t late_ns = ticks->started_ns - ticks->counting->origin_ns - plan->due_ns;
    PT_EACH (group, &ticks->groups) {
        works = works && pt_group_sampler_start(group);
        group->next.started_ns -= late_ns - late_ns % ticks->period_ns;
    }
    if (!works)
        put_off(ticks, plan->due_ns + RETRY_NS);
}

/* When the tick of a group's sample at that time was due. A timer never expires early. */
static uint64_t due_of(const struct pt_sampled_ticks *ticks, const struct pt_group_sampler *group,
                       uint64_t time_ns)
{
    uint64_t age_ns = time_ns - group->timer.started_ns;
    return ticks->timers.due_ns + age_ns - age_ns % ticks->period_ns;
}

/* The time of a group's first sample of a tick from `due_ns` on, or 0. */
static uint64_t find_sample(const struct pt_sampled_ticks *ticks, struct pt_group_sampler *group,
                            uint64_t due_ns, uint64_t before_ns)
{
    uint64_t from_ns = group->timer.started_ns + (due_ns - ticks->timers.due_ns);
    uint64_t time_ns = pt_group_sampler_peek(group, PT_MAX(ticks->read_ns, from_ns - 1));
    return time_ns < before_ns ? time_ns : 0;
}

/*
 * The next tick that has a sample of every group, or NEVER_NS. A group that could not be read just
 * now, as on a CPU that is offline, is left out after its last sample.
 */
static uint64_t find_tick(struct pt_sampled_ticks *ticks, uint64_t read_ns)
{
    uint64_t due_ns = ticks->done_ns + ticks->period_ns;
    for (bool agreed = false; !agreed;) {
        agreed = true;
        PT_EACH (group, &ticks->groups) {
            uint64_t time_ns = find_sample(ticks, group, due_ns, read_ns);
            if (!time_ns && !pt_group_sampler_was_read(group))
                continue;
            if (!time_ns)
                return NEVER_NS;
            agreed &= due_of(ticks, group, time_ns) == due_ns;
            due_ns = due_of(ticks, group, time_ns);
        }
    }
    return due_ns;
}

bool pt_sampled_ticks_next(struct pt_sampled_ticks *ticks, const struct pt_tick_plan *plan,
                           uint64_t read_ns, uint64_t *first_ns, uint64_t *last_ns)
{
    uint64_t due_ns = ticks->timers.on ? find_tick(ticks, read_ns) : NEVER_NS;
    if (due_ns >= plan->due_ns)
        return false;
    *first_ns = UINT64_MAX;
    *last_ns = 0;
    PT_EACH (group, &ticks->groups) {
        uint64_t time_ns = find_sample(ticks, group, due_ns, read_ns);
        if (!time_ns) {
            pt_group_sampler_publish_lost(group, ticks->counting);
            continue;
        }
        pt_group_sampler_publish(group, ticks->counting);
        *first_ns = PT_MIN(*first_ns, time_ns);
        *last_ns = PT_MAX(*last_ns, time_ns);
    }
    ticks->done_ns = due_ns;
    ticks->taken += *last_ns != 0;
    return *last_ns != 0;
}

static void stop(struct pt_sampled_ticks *ticks)
{
    PT_EACH (group, &ticks->groups)
        pt_group_sampler_stop(group);
    ticks->timers.on = ticks->next.on = false;
    ticks->expected = ticks->taken = 0;
}

/* Turning a group off and on ends its throttling, which could otherwise last for long. */
static struct pt_error *end_throttling(struct pt_sampled_ticks *ticks,
                                       struct pt_group_sampler *group)
{
    struct pt_counting *counting = ticks->counting;
    pt_counting_lack_since(counting, PT_INCIDENT_THROTTLED, counting->now_ns);
    ticks->retry_ns = NEVER_NS;
    ticks->lacks_next = true;
    pt_counter_set_mark_lost(group->set);
    PT_TRY(pt_counter_set_enable(group->set, false));
    return pt_counter_set_enable(group->set, counting->on);
}

/* At a tick that was read: timers that gave few of the ticks before it are not trusted. */
static void judge(struct pt_sampled_ticks *ticks, uint64_t due_ns)
{
    bool gave_most = 2 * ticks->taken > ticks->expected;
    if (ticks->expected >= PT_FEWEST_SAMPLED_TICKS - 1) {
        if (!gave_most && !ticks->proven)
            put_off(ticks, due_ns + RETRY_NS);
        ticks->proven = gave_most;
    }
    ticks->done_ns = due_ns;
    ticks->expected = ticks->taken = 0;
}

/*
 * Every sample of a timer is as late as its start, so the groups must have started about as close
 * together as they can be read.
 */
static bool have_started_together(const struct pt_sampled_ticks *ticks,
                                  const struct pt_group_read *read)
{
    uint64_t skew_ns = read->start_ns - ticks->started_ns;
    return skew_ns <=
           PT_MAX(ticks->period_ns / 4, READS_IN_A_START * (read->end_ns - read->start_ns));
}

static struct pt_error *settle_groups(struct pt_sampled_ticks *ticks, bool goes_on,
                                      const struct pt_group_read *read)
{
    PT_EACH (group, &ticks->groups) {
        enum pt_group_outcome outcome = pt_group_sampler_settle(group, goes_on, read);
        if (outcome == PT_GROUP_STOPPED)
            PT_TRY(end_throttling(ticks, group));
        else if (goes_on && outcome == PT_GROUP_UNSAMPLED)
            put_off(ticks, read->end_ns - ticks->counting->origin_ns + RETRY_NS);
    }
    return NULL;
}

/* Lets the timers go on, hands over to the next ones, or stops them all. */
static struct pt_error *settle_timers(struct pt_sampled_ticks *ticks,
                                      const struct pt_tick_plan *plan, uint64_t start_ns,
                                      uint64_t end_ns)
{
    uint64_t origin_ns = ticks->counting->origin_ns, now_ns = end_ns - origin_ns;
    const struct pt_tick_timers *oldest = ticks->timers.on ? &ticks->timers : &ticks->next;
    const struct pt_group_read read = {
        start_ns, end_ns, origin_ns + oldest->due_ns + 2 * oldest->most_samples * ticks->period_ns};
    if (ticks->next.on && !have_started_together(ticks, &read))
        put_off(ticks, now_ns + RETRY_SOON_NS);
    if (ticks->next.on)
        ticks->timers = ticks->next;
    ticks->next.on = false;
    bool are_wanted = ticks->ready && (!plan->wanted || reach_of(ticks, plan->due_ns));
    if (are_wanted && now_ns >= ticks->retry_ns)
        PT_TRY(settle_groups(ticks, true, &read));
    /* Settling a group can put the timers off. */
    if (are_wanted && now_ns >= ticks->retry_ns)
        return NULL;
    PT_TRY(settle_groups(ticks, false, &read));
    stop(ticks);
    return NULL;
}

struct pt_error *pt_sampled_ticks_settle(struct pt_sampled_ticks *ticks,
                                         const struct pt_tick_plan *plan, uint64_t start_ns,
                                         uint64_t end_ns)
{
    struct pt_counting *counting = ticks->counting;
    if (ticks->lacks_next)
        pt_counting_lack_since(counting, PT_INCIDENT_THROTTLED, counting->now_ns);
    ticks->lacks_next = false;
    ticks->read_ns = end_ns;
    if (plan->wanted)
        judge(ticks, plan->due_ns);
    ticks->ready = counting->on && ticks->groups.len;
    PT_EACH (group, &ticks->groups) {
        ticks->ready &= pt_group_sampler_was_read(group);
        if (pt_group_sampler_has_waited(group))
            put_off(ticks, end_ns - counting->origin_ns + RETRY_NS);
    }
    return ticks->timers.on || ticks->next.on ? settle_timers(ticks, plan, start_ns, end_ns) : NULL;
}

uint64_t pt_sampled_ticks_until_read(struct pt_sampled_ticks *ticks,
                                     const struct pt_tick_plan *plan)
{
    /* Publishing the read may have found that a CPU has been offline. */
    PT_EACH (group, &ticks->groups)
        if (ticks->timers.on && !pt_group_sampler_is_attached(group))
            stop(ticks);
    if (!ticks->timers.on || !plan->wanted)
        return ticks->timers.on ? UINT64_MAX : 1;
    uint64_t span = PT_MAX(PT_MIN(span_of(ticks, plan), reach_of(ticks, plan->due_ns)), 1);
    ticks->expected = span - 1;
    return span;
}
