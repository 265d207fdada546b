/*
 * Lets the kernel take most ticks of a recording of whole CPUs, so that the recorder need not wake
 * and interrupt each CPU in turn. Every group of counters gets a timer (group_sampler.h). The
 * recorder still takes a tick by reading now and then, and with it those that the rings hold.
 *
 * A sampled tick is used only if every group has a sample of it; any other is missed, like a tick
 * at which the recorder is late. While a CPU is offline, counting is off or a group is multiplexed,
 * there are no timers. Nothing here is an error: without timers, the recorder reads at each tick.
 */
#pragma once

#include "record/targets/group_sampler.h"

/* Set `counting`, and zero the rest. Times are since the start of the run. */
struct pt_sampled_ticks {
    struct pt_counting *counting;
    PT_VEC(struct pt_group_sampler) groups;

    uint64_t ring_samples; /* that each ring holds */
    bool ready;            /* the last read found nothing against timers */
    uint64_t retry_ns;     /* none are started before this */
    bool lacks_next;       /* the interval after the last read lacks counts from its start */
    bool proven;           /* timers have given most of their ticks; else they get only a few */

    struct pt_tick_timers {
        bool on;
        uint64_t due_ns;       /* of the tick at which they started */
        uint64_t most_samples; /* that they may give, with room to spare */
    } timers, next;
    uint64_t period_ns;
    uint64_t started_ns;      /* when the first of `next` did, on the kernel's clock */
    uint64_t done_ns;         /* when the latest tick that was taken was due */
    uint64_t read_ns;         /* when the last read ended, on the kernel's clock */
    uint64_t expected, taken; /* sampled ticks, since the last tick that was read */
};

void pt_sampled_ticks_deinit(struct pt_sampled_ticks *ticks);
/* Adds the counters of a whole CPU, which are on the monotonic clock. The set must not move. */
struct pt_error *pt_sampled_ticks_add(struct pt_sampled_ticks *ticks, struct pt_counter_set *set,
                                      int cpu);

/* After those, and before the run starts, because it can take tens of ms. */
void pt_sampled_ticks_map(struct pt_sampled_ticks *ticks, uint64_t period_ns);

/* Just before a read: starts new timers, if they are wanted. */
void pt_sampled_ticks_start(struct pt_sampled_ticks *ticks, const struct pt_tick_plan *plan);
/*
 * After the read, which began at `read_ns` on the kernel's clock, and before that is published:
 * publishes the next sampled tick, and gives the times of its first and last sample. False if there
 * is no more.
 */
bool pt_sampled_ticks_next(struct pt_sampled_ticks *ticks, const struct pt_tick_plan *plan,
                           uint64_t read_ns, uint64_t *first_ns, uint64_t *last_ns);
/* After those, and still before the read is published. It lasted from `start_ns` to `end_ns`. */
struct pt_error *pt_sampled_ticks_settle(struct pt_sampled_ticks *ticks,
                                         const struct pt_tick_plan *plan, uint64_t start_ns,
                                         uint64_t end_ns);
/* As pt_targets_ticks_until_read. */
uint64_t pt_sampled_ticks_until_read(struct pt_sampled_ticks *ticks,
                                     const struct pt_tick_plan *plan);
