/* What the parts of the fake kernel share. Tests use fake_kernel.h. */
#pragma once

#include "tests/support/fake_kernel.h"

#include <limits.h>

enum {
    FAKE_FIRST_FD = 1 << 24, /* above any real descriptor */
    FAKE_MOST_CPUS = 8,
};

struct fake_event {
    struct perf_event_attr attr;
    bool on, frozen, broken; /* broken: pinned, and found no counter */
    int fd, pid, cpu;
    int pmu; /* the type of the hardware PMU whose counter it needs, or 0 */
    uint64_t id, enabled, running;
    pt_u128 billionths;               /* of its count */
    struct fake_event *leader, *next; /* a group, in the order of opening */
    pt_ints descendants;              /* living tasks that inherited it */

    bool stopped;     /* of a leader: its group is throttled, and only its times go on */
    bool unscheduled; /* of a timer: it never runs */
    uint64_t timer_ns, samples;

    struct fake_event *output;
    struct perf_event_mmap_page *ring;
    uint64_t lost;
    bool wake;
};

struct fake_rate {
    uint32_t type;
    uint64_t config, per_second;
};

struct fake_task {
    int tid, cpu;
};

struct fake_state {
    struct fake_kernel fake;
    enum fake_machine machine;
    int cpu_count;
    bool offline[FAKE_MOST_CPUS];
    int paranoid;
    uint64_t last_id;
    struct {
        size_t skip, times;
        int number;
    } faults[FAKE_CALLS];
    PT_VEC(struct fake_event *) events; /* by descriptor; NULL where closed */
    PT_VEC(struct fake_rate) rates;
    PT_VEC(struct fake_task) tasks;
    int gone[1024];
    size_t gone_count;
    char root[PATH_MAX / 2], sysfs[PATH_MAX], procfs[PATH_MAX];
};

static inline struct fake_state *fake_state(void *fake_or_kernel)
{
    return fake_or_kernel;
}

static inline void fake_need(bool condition)
{
    if (!condition)
        abort();
}

/* NULL unless it is open. */
struct fake_event *fake_event(struct fake_state *state, int fd);
/* 0, or the negative errno that this call is to fail with. */
int fake_call(struct fake_state *state, enum fake_call call);
void fake_leave_group(struct fake_event *event);
/* The hardware PMU that a group needs, or 0, and how many of its counters. */
int fake_group_pmu(const struct fake_event *leader, unsigned *counters);
bool fake_is_core(int pmu);
int fake_task_cpu(const struct fake_state *state, int tid);
uint64_t fake_value(const struct fake_state *state, const struct fake_event *event);
/* Puts pinned groups that find no counter in their error state. */
void fake_schedule(struct fake_state *state);

/* When an event has been enabled. */
void fake_timer_enable(struct fake_event *event);
/* How long until the next timer can expire. */
uint64_t fake_timers_next_ns(const struct fake_state *state);
void fake_timers_expire(struct fake_state *state);

void fake_tree_create(struct fake_state *state);
void fake_tree_online(struct fake_state *state);
/* The type of the core PMU of a CPU, or 0. */
int fake_core_pmu(const struct fake_state *state, int cpu);

int fake_map(struct pt_kernel *kernel, int fd, size_t size, void **ring);
void fake_unmap(struct pt_kernel *kernel, void *ring, size_t size);
int fake_wait(struct pt_kernel *kernel, struct pollfd *fds, size_t count, uint64_t deadline_ns);
