/*
 * A timer in one CPU's group of counters. Each time that it expires, the kernel writes the group's
 * readings to a ring, on that CPU. This module starts such timers, and turns their samples back
 * into readings.
 *
 * The kernel throttles a timer that expires too often between two of the CPU's scheduler ticks, and
 * an idle CPU has none. Since Linux 6.16 that also stops the group's counters. So a timer is
 * replaced with a new one before it has given that many samples.
 */
#pragma once

#include "record/targets/counter_set.h"
#include "record/targets/shared_ring.h"

enum {
    PT_GROUP_SAMPLER_DESCRIPTORS = 3
};

struct pt_group_timer {
    uint64_t id;         /* 0 if there is no timer */
    uint64_t started_ns; /* on the kernel's clock */
    /* Its own count is the time since it started. These are the group's times before that. */
    uint64_t enabled_ns, running_ns;
    uint64_t lead_ns; /* by which its own times started before its count; 0 until that is known */
};

/* Set the first six, and zero the rest. */
struct pt_group_sampler {
    struct pt_counter_set *set;
    int cpu;
    size_t group;
    size_t first, count, leading; /* as in its struct pt_counter_group */

    struct pt_shared_ring shared;
    uint32_t joined_opening;           /* the set's opening whose leader writes to the ring too */
    struct pt_group_timer timer, next; /* the next is started before the other is done with */
    const struct pt_group_sample *sample; /* taken from the ring, and not yet used */
    bool was_full;                        /* and the records from before that are not all taken */
    /* Since the last read. No sample after these is used. */
    bool overflowed, throttled;
    uint64_t waited_ns; /* for a hardware counter, up to the last read */
};

/* Maps a ring that holds `*samples`, or lowers that to what it does hold. False if it cannot. */
bool pt_group_sampler_open(struct pt_group_sampler *sampler, struct pt_kernel *kernel,
                           uint64_t *samples);
void pt_group_sampler_close(struct pt_group_sampler *sampler);

/* These two make `next`, on an open set. They are apart so that CPUs can start close together. */
bool pt_group_sampler_prepare(struct pt_group_sampler *sampler, uint64_t period_ns);
bool pt_group_sampler_start(struct pt_group_sampler *sampler);

/* Whether the set still has the counters that the last timer was added to. */
bool pt_group_sampler_is_attached(const struct pt_group_sampler *sampler);

/* The time of the timer's oldest sample after `after_ns`, or 0. It drops those before that. */
uint64_t pt_group_sampler_peek(struct pt_group_sampler *sampler, uint64_t after_ns);
/* Publishes that sample, after the set has been read again. */
void pt_group_sampler_publish(struct pt_group_sampler *sampler, struct pt_counting *counting);
/* Publishes that a set which could not be read again has no sample either. */
void pt_group_sampler_publish_lost(struct pt_group_sampler *sampler, struct pt_counting *counting);

/* The rest are for when the set has just been read. */
bool pt_group_sampler_was_read(const struct pt_group_sampler *sampler);
/* Whether the group has waited for a counter since the last call. Its timer then waits too. */
bool pt_group_sampler_has_waited(struct pt_group_sampler *sampler);

enum pt_group_outcome {
    PT_GROUP_SAMPLED, /* a timer is running */
    PT_GROUP_UNSAMPLED,
    PT_GROUP_STOPPED, /* the kernel has stopped its counters for a time */
};

/* On the kernel's clock. */
struct pt_group_read {
    uint64_t start_ns, end_ns;
    uint64_t overdue_ns; /* from when the oldest timer can be throttled */
};

/*
 * If sampling `goes_on`, `next` takes over where there is one; otherwise the timers are closed. It
 * drops the samples up to the end of the read. It can be called again, to close them after all.
 */
enum pt_group_outcome pt_group_sampler_settle(struct pt_group_sampler *sampler, bool goes_on,
                                              const struct pt_group_read *read);
/* Closes its timers. */
void pt_group_sampler_stop(struct pt_group_sampler *sampler);
