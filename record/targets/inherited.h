/*
 * The inherited events behind --per-thread. Through their ring buffers, the kernel reports each new
 * thread's birth and name and, when it exits, its exact counts for its whole life. An inherited
 * event can have a ring only if it is bound to one CPU, so those counts arrive in pieces, called
 * shares, one from each CPU.
 *
 * A "slot" is one of the event instances that can follow a task. A share's `enabled` is the
 * thread's time on the CPUs where the slot can count; it is 0 for software events, which count
 * whenever they are on.
 */
#pragma once

#include "lib/pmu/ring.h"
#include "record/targets/counting.h"
#include "record/targets/notices.h"

/* One event on one CPU, opened on each of the first threads, and the ring that they all share. */
struct pt_cpu_event {
    pt_ints fds;
    struct pt_ring ring;
};

/* What was opened on one of the first threads, for one CPU. */
struct pt_inherited_opening {
    uint32_t root, cpu_index;
    int tracker, clock;           /* or -1 */
    struct pt_counters *counters; /* or NULL */
};

struct pt_inherited {
    struct pt_counting *counting;
    const pt_ints *slots; /* their indexes in the list's `instances` */
    bool hardware;        /* some of them can be multiplexed */
    bool counts_lost;     /* the kernel can say how many records it has dropped */
    bool reports_exits;   /* without which there are no shares, only their total */
    pt_ints cpus;
    PT_VEC(struct pt_cpu_event) cpu_events; /* for each CPU: the slots, a clock, and a tracker */
    PT_VEC(struct pt_inherited_opening) openings;
    pt_ints ring_owners;     /* for each CPU */
    size_t task_descriptors; /* that each add takes */
    size_t shares;           /* how many an exiting thread gives */
    uint64_t lost;           /* records */
    struct pt_notice_queue queue;
};

/* `slots` is borrowed. Deinit even on failure. */
struct pt_error *pt_inherited_init(struct pt_inherited *inherited, struct pt_counting *counting,
                                   const pt_ints *slots);
void pt_inherited_deinit(struct pt_inherited *inherited);
/*
 * The thread must already have an event that is not inherited. Otherwise the kernel may swap its
 * events with a child's, and that child then exits without reporting its counts. They count from
 * now or from its exec, and through pauses: switching them would miss the threads that are being
 * born.
 */
struct pt_error *pt_inherited_add(struct pt_inherited *inherited, int tid, uint32_t root);
void pt_inherited_drop(struct pt_inherited *inherited, uint32_t root);
/* After the last add: maps the rings, and adds descriptors to `counting->polls`. */
struct pt_error *pt_inherited_connect(struct pt_inherited *inherited);

/* Stops the counters at the end of the run. They cannot be started again. */
struct pt_error *pt_inherited_stop(struct pt_inherited *inherited);
/* Drops the notices that were ready, and gathers the next. */
struct pt_error *pt_inherited_gather(struct pt_inherited *inherited);
/* Updates `lost` with what has been dropped since the last record that fitted. */
void pt_inherited_count_lost(struct pt_inherited *inherited);
/* The sum of every thread's shares so far, living or dead, the first ones included. */
bool pt_inherited_total(const struct pt_inherited *inherited, size_t slot,
                        struct pt_reading *total);

/* Where things are in each CPU's row of `cpu_events`. */
static inline size_t pt_inherited_clock(const struct pt_inherited *inherited)
{
    return inherited->slots->len;
}

static inline size_t pt_inherited_tracker(const struct pt_inherited *inherited)
{
    return inherited->slots->len + 1;
}

static inline struct pt_cpu_event *pt_inherited_row(const struct pt_inherited *inherited,
                                                    size_t cpu_index)
{
    return &inherited->cpu_events.at[cpu_index * (pt_inherited_tracker(inherited) + 1)];
}

static inline bool pt_inherited_is_hardware(const struct pt_inherited *inherited, size_t slot)
{
    return !inherited->counting->list->instances.at[inherited->slots->at[slot]].software;
}
