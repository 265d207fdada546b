#include "record/targets/sampled_ticks.h"

#include "lib/base/parse.h"
#include "lib/linux/small_file.h"
#include "record/targets/descriptors.h"

#include <time.h>

#define NEVER_NS UINT64_MAX
/* After multiplexing, or timers that gave few ticks. */
#define RETRY_NS (60 * PT_SECOND)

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

/* Half of what the kernel allows between two scheduler ticks. It can lower its limit at any time.
 */
static uint64_t most_samples(const struct pt_kernel *kernel)
{
    int64_t rate;
    struct timespec scheduler_tick;
    if (!pt_read_int(&rate, "%s/sys/kernel/perf_event_max_sample_rate", kernel->procfs) ||
        clock_getres(CLOCK_MONOTONIC_COARSE, &scheduler_tick))
        return 0;
    return (uint64_t)rate * (uint64_t)scheduler_tick.tv_nsec / PT_SECOND / 2;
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
    if (kernel->now_ns(kernel) - ticks->counting->origin_ns > plan->due_ns + plan->period_ns / 4)
        return;
    ticks->period_ns = plan->period_ns;
    ticks->next = (struct pt_tick_timers){true, plan->due_ns, most_samples(kernel)};
    bool works = ticks->next.most_samples >= PT_FEWEST_SAMPLED_TICKS;
    PT_EACH (group, &ticks->groups)
        works = works && pt_group_sampler_prepare(group, plan->period_ns);
    PT_EACH (group, &ticks->groups)
        works = works && pt_group_sampler_start(group);
    if (!works)
        ticks->retry_ns = plan->due_ns + RETRY_NS;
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

/* The next tick that has a sample of every group that could be read just now, or NEVER_NS. */
static uint64_t find_tick(struct pt_sampled_ticks *ticks, uint64_t read_ns)
{
    uint64_t due_ns = ticks->done_ns + ticks->period_ns;
    for (bool agreed = false; !agreed;) {
        agreed = true;
        PT_EACH (group, &ticks->groups) {
            if (!pt_group_sampler_was_read(group))
                continue;
            uint64_t time_ns = find_sample(ticks, group, due_ns, read_ns);
            if (!time_ns)
                return NEVER_NS;
            agreed &= due_of(ticks, group, time_ns) == due_ns;
            due_ns = due_of(ticks, group, time_ns);
        }
    }
    return due_ns;
}

/* The time of the group's sample of that very tick, or 0. */
static uint64_t sample_of(const struct pt_sampled_ticks *ticks, struct pt_group_sampler *group,
                          uint64_t due_ns, uint64_t read_ns)
{
    uint64_t time_ns = find_sample(ticks, group, due_ns, read_ns);
    return time_ns && due_of(ticks, group, time_ns) == due_ns ? time_ns : 0;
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
        uint64_t time_ns = sample_of(ticks, group, due_ns, read_ns);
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
                                       struct pt_group_sampler *group, bool has_stopped)
{
    struct pt_counting *counting = ticks->counting;
    if (!has_stopped)
        return NULL;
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
            ticks->retry_ns = PT_MAX(ticks->retry_ns, due_ns + RETRY_NS);
        ticks->proven = gave_most;
    }
    ticks->done_ns = due_ns;
    ticks->expected = ticks->taken = 0;
}

static void map_rings(struct pt_sampled_ticks *ticks, const struct pt_tick_plan *plan)
{
    struct pt_counting *counting = ticks->counting;
    counting->descriptors += PT_GROUP_SAMPLER_DESCRIPTORS * ticks->groups.len;
    bool works = pt_descriptors_allow(counting->descriptors);
    ticks->ring_samples = 2 * PT_SECOND / plan->period_ns;
    PT_EACH (group, &ticks->groups)
        works = works && pt_group_sampler_open(group, counting->kernel, &ticks->ring_samples);
    if (works)
        return;
    /* What they hold may be needed for something else. */
    pt_sampled_ticks_deinit(ticks);
    ticks->ready = false;
}

struct pt_error *pt_sampled_ticks_settle(struct pt_sampled_ticks *ticks,
                                         const struct pt_tick_plan *plan, uint64_t start_ns,
                                         uint64_t end_ns)
{
    struct pt_counting *counting = ticks->counting;
    uint64_t now_ns = end_ns - counting->origin_ns;
    bool has_timers = ticks->timers.on || ticks->next.on;
    bool overdue = ticks->timers.on && (now_ns - ticks->timers.due_ns) / ticks->period_ns >=
                                           2 * ticks->timers.most_samples;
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
            ticks->retry_ns = PT_MAX(ticks->retry_ns, now_ns + RETRY_NS);
    }
    bool goes_on = ticks->ready && now_ns >= ticks->retry_ns &&
                   (ticks->next.on || !plan->wanted || reach_of(ticks, plan->due_ns));
    for (size_t i = 0; has_timers && i < ticks->groups.len; i++) {
        struct pt_group_sampler *group = &ticks->groups.at[i];
        enum pt_group_outcome outcome = pt_group_sampler_settle(group, goes_on, start_ns, overdue);
        PT_TRY(end_throttling(ticks, group, outcome == PT_GROUP_STOPPED));
        if (goes_on && outcome != PT_GROUP_SAMPLED)
            ticks->retry_ns = PT_MAX(ticks->retry_ns, now_ns + RETRY_NS);
    }
    if (ticks->next.on)
        ticks->timers = ticks->next;
    ticks->next.on = false;
    if (has_timers && (!goes_on || now_ns < ticks->retry_ns))
        stop(ticks);
    if (!ticks->ring_samples && ticks->ready && now_ns >= ticks->retry_ns &&
        plan->wanted >= PT_FEWEST_SAMPLED_TICKS)
        map_rings(ticks, plan);
    ticks->ready &= ticks->ring_samples > 0;
    return NULL;
}

uint64_t pt_sampled_ticks_until_read(struct pt_sampled_ticks *ticks,
                                     const struct pt_tick_plan *plan)
{
    /* Publishing the read may have found that a CPU has been offline. */
    if (ticks->timers.on && !are_all_open(ticks))
        stop(ticks);
    if (!ticks->timers.on || !plan->wanted)
        return ticks->timers.on ? UINT64_MAX : 1;
    uint64_t span = PT_MAX(PT_MIN(span_of(ticks, plan), reach_of(ticks, plan->due_ns)), 1);
    ticks->expected = span - 1;
    return span;
}
