/* The fake's timers: cpu-clock events whose samples hold their group's readings. */
#include "lib/base/parse.h"
#include "tests/support/fake_state.h"

enum {
    START_NS = 15000
};

static bool is_cpu_clock(const struct fake_event *event)
{
    return event->attr.type == PERF_TYPE_SOFTWARE && event->attr.config == PERF_COUNT_SW_CPU_CLOCK;
}

static bool is_timer(const struct fake_event *event)
{
    return event && event->on && !event->frozen && !event->unscheduled && is_cpu_clock(event) &&
           event->attr.sample_type ==
               (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TIME | PERF_SAMPLE_READ);
}

void fake_timer_enable(struct fake_event *event)
{
    unsigned counters;
    event->leader->stopped &= event != event->leader;
    if (!is_timer(event) || event->enabled)
        return;
    /* As on newer kernels. */
    event->unscheduled = !is_cpu_clock(event->leader) && !fake_group_pmu(event->leader, &counters);
    if (event->unscheduled)
        return;
    /* A real one has counted for a moment by the time that it is read. Its times start earlier. */
    event->billionths = PT_SECOND;
    event->enabled = event->running = 1 + START_NS;
}

uint64_t fake_timers_next_ns(const struct fake_state *state)
{
    uint64_t ns = UINT64_MAX;
    PT_EACH (event, &state->events)
        if (is_timer(*event))
            ns = PT_MIN(ns, (*event)->attr.sample_period - (*event)->timer_ns);
    return ns;
}

static void expire(struct fake_state *state, struct fake_event *timer)
{
    struct fake_kernel *fake = &state->fake;
    if (++timer->samples == fake->throttle_at) {
        timer->leader->stopped = true;
        /* As since Linux 6.16. */
        if (timer->leader->output)
            fake_push(fake, timer->leader->fd, PERF_RECORD_THROTTLE, 0, (uint64_t[3]){fake->now_ns},
                      24);
    }
    if (fake->skips_sample && fake->skips_sample(fake, timer->cpu))
        return;
    uint64_t words[64] = {timer->id, fake->now_ns, 0, timer->enabled, timer->running};
    for (const struct fake_event *member = timer->leader; member; member = member->next) {
        fake_need(5 + words[2] < PT_COUNT(words));
        words[5 + words[2]++] = fake_value(state, member);
    }
    fake_push(fake, timer->fd, PERF_RECORD_SAMPLE, 0, words, (5 + words[2]) * sizeof *words);
}

void fake_timers_expire(struct fake_state *state)
{
    PT_EACH (event, &state->events) {
        if (!is_timer(*event) || (*event)->timer_ns < (*event)->attr.sample_period)
            continue;
        (*event)->timer_ns = 0;
        expire(state, *event);
    }
}
