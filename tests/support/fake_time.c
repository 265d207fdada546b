/* What happens in the fake as time passes: tasks run, groups take turns, and events count. */
#include "lib/base/parse.h"
#include "tests/support/fake_state.h"

enum {
    DEFAULT_RATE = 1000
};

void fake_rate(struct fake_kernel *fake, uint32_t type, uint64_t config, uint64_t per_second)
{
    fake_need(!pt_vec_push(&fake_state(fake)->rates, (struct fake_rate){type, config, per_second}));
}

static uint64_t rate_of(const struct fake_state *state, const struct perf_event_attr *attr)
{
    uint64_t rate = DEFAULT_RATE;
    if (attr->type == PERF_TYPE_SOFTWARE && attr->config <= PERF_COUNT_SW_TASK_CLOCK)
        rate = PT_SECOND;
    PT_EACH (given, &state->rates)
        if (given->type == attr->type && given->config == attr->config)
            rate = given->per_second;
    bool in_kernel = attr->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
                     attr->config == PERF_COUNT_SW_CPU_MIGRATIONS;
    bool silent = attr->config == PERF_COUNT_SW_DUMMY || (in_kernel && attr->exclude_kernel);
    return attr->type == PERF_TYPE_SOFTWARE && silent ? 0 : rate;
}

uint64_t fake_value(const struct fake_state *state, const struct fake_event *event)
{
    return event->pmu == FAKE_CQM ? rate_of(state, &event->attr)
                                  : (uint64_t)(event->billionths / PT_SECOND);
}

int fake_task_cpu(const struct fake_state *state, int tid)
{
    PT_EACH (task, &state->tasks)
        if (task->tid == tid)
            return task->cpu;
    for (size_t i = 0; i < PT_MIN(state->gone_count, PT_COUNT(state->gone)); i++)
        if (state->gone[i] == tid)
            return FAKE_GONE;
    return 0;
}

static void bury(struct fake_state *state, int tid)
{
    state->gone[state->gone_count++ % PT_COUNT(state->gone)] = tid;
    PT_EACH (event, &state->events)
        for (size_t i = 0; *event && i < (*event)->descendants.len; i++)
            if ((*event)->descendants.at[i] == tid)
                (*event)->descendants.at[i] = (*event)->descendants.at[--(*event)->descendants.len];
}

void fake_task(struct fake_kernel *fake, int tid, int cpu)
{
    struct fake_state *state = fake_state(fake);
    for (size_t i = 0; i < state->tasks.len; i++)
        if (state->tasks.at[i].tid == tid)
            state->tasks.at[i] = state->tasks.at[--state->tasks.len];
    if (cpu == FAKE_GONE)
        bury(state, tid);
    else
        fake_need(!pt_vec_push(&state->tasks, (struct fake_task){tid, cpu}));
}

void fake_fork(struct fake_kernel *fake, int parent, int tid, int cpu)
{
    fake_task(fake, tid, cpu);
    PT_EACH (event, &fake_state(fake)->events) {
        if (!*event || !(*event)->attr.inherit)
            continue;
        bool inherits = (*event)->pid == parent;
        PT_EACH (descendant, &(*event)->descendants)
            inherits |= *descendant == parent;
        if (inherits)
            fake_need(!pt_vec_push(&(*event)->descendants, tid));
    }
}

void fake_cpu_online(struct fake_kernel *fake, int cpu, bool online)
{
    struct fake_state *state = fake_state(fake);
    state->offline[cpu] = !online;
    fake_tree_online(state);
    PT_EACH (event, &state->events)
        if (!online && *event && (*event)->pid < 0 && (*event)->cpu == cpu) {
            (*event)->frozen = true;
            fake_leave_group(*event);
        }
}

/* For how many of its tasks, or CPUs, the group is enabled on `cpu`. */
static unsigned presence(const struct fake_state *state, const struct fake_event *event, int cpu)
{
    if (!event || event->leader != event || !event->on || event->frozen || event->broken)
        return 0;
    if (event->pid < 0)
        return event->cpu == cpu;
    unsigned count = fake_task_cpu(state, event->pid) == cpu;
    PT_EACH (descendant, &event->descendants)
        count += fake_task_cpu(state, *descendant) == cpu;
    return count;
}

static void count(const struct fake_state *state, struct fake_event *leader, uint64_t ns, bool runs)
{
    for (struct fake_event *event = leader; event; event = event->next) {
        if (!event->on || event->unscheduled)
            continue;
        event->enabled += ns;
        event->running += runs ? ns : 0;
        if (!runs || leader->stopped)
            continue;
        event->billionths += (pt_u128)rate_of(state, &event->attr) * ns;
        event->timer_ns += ns;
    }
}

struct turn {
    struct fake_state *state;
    int cpu;
    uint64_t ns;
    unsigned used[FAKE_TYPES];
    bool full[FAKE_TYPES]; /* once a group is left out, so are those after it, even smaller ones */
    bool crowded;
};

/* The counters that a group wants on this CPU: 0 if it needs none, -1 if it cannot run here. */
static int wants(const struct turn *turn, const struct fake_event *leader, int *pmu)
{
    unsigned counters;
    *pmu = fake_group_pmu(leader, &counters);
    if ((leader->cpu >= 0 && leader->cpu != turn->cpu) ||
        (fake_is_core(*pmu) && *pmu != fake_core_pmu(turn->state, turn->cpu)))
        return -1;
    return (int)counters;
}

static void offer(struct turn *turn, struct fake_event *leader)
{
    const struct fake_kernel *fake = &turn->state->fake;
    int pmu, counters = wants(turn, leader, &pmu);
    uint64_t ns = turn->ns * presence(turn->state, leader, turn->cpu);
    bool runs = counters >= 0;
    if (counters > 0) {
        runs = turn->used[pmu] + counters + (fake_is_core(pmu) ? fake->taken : 0) <= fake->counters;
        runs &= !turn->full[pmu];
        turn->full[pmu] |= !runs && !leader->attr.pinned;
        turn->used[pmu] += runs ? counters : 0;
        turn->crowded |= !runs;
        leader->broken = !runs && leader->attr.pinned;
    }
    if (!leader->broken)
        count(turn->state, leader, ns, runs);
}

static bool takes_turns(const struct turn *turn, const struct fake_event *leader)
{
    int pmu;
    return !leader->attr.pinned && wants(turn, leader, &pmu) > 0;
}

static void offer_in_rotation(struct turn *turn, bool of_tasks)
{
    const struct fake_state *state = turn->state;
    struct fake_event *waiting[256];
    size_t waiting_count = 0;
    PT_EACH (event, &state->events)
        if (presence(state, *event, turn->cpu) && takes_turns(turn, *event) &&
            ((*event)->pid >= 0) == of_tasks) {
            fake_need(waiting_count < PT_COUNT(waiting));
            waiting[waiting_count++] = *event;
        }
    for (size_t i = 0; i < waiting_count; i++)
        offer(turn, waiting[(state->fake.now_ns / PT_MS + i) % waiting_count]);
}

/* Pinned groups go first, then the CPU's others, then the tasks'. True if one was left out. */
static bool run_cpu(struct fake_state *state, int cpu, uint64_t ns)
{
    struct turn turn = {state, cpu, .ns = ns};
    PT_EACH (event, &state->events)
        if (presence(state, *event, cpu) && !takes_turns(&turn, *event))
            offer(&turn, *event);
    offer_in_rotation(&turn, false);
    offer_in_rotation(&turn, true);
    return turn.crowded;
}

static bool run(struct fake_state *state, uint64_t ns)
{
    bool crowded = false;
    for (int cpu = 0; cpu < state->cpu_count; cpu++)
        crowded |= !state->offline[cpu] && run_cpu(state, cpu, ns);
    state->fake.now_ns += ns;
    return crowded;
}

void fake_schedule(struct fake_state *state)
{
    run(state, 0);
}

void fake_advance(struct fake_kernel *fake, uint64_t ns)
{
    struct fake_state *state = fake_state(fake);
    PT_EACH (event, &state->events)
        if (ns && *event && (*event)->attr.enable_on_exec) {
            (*event)->attr.enable_on_exec = false;
            (*event)->on = true;
        }
    for (bool crowded = true; ns;) {
        uint64_t step = crowded ? PT_MIN(ns, PT_MS - fake->now_ns % PT_MS) : ns;
        step = PT_MIN(step, fake_timers_next_ns(state));
        crowded = run(state, step);
        fake_timers_expire(state);
        ns -= step;
    }
}
