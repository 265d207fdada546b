/*
 * A ring buffer for each CPU, into which the kernel writes what happens there: readings of groups
 * of counters, the tasks that start and stop running, and tasks' births, names and exits. This
 * module decodes those records and hands them on in order of time, across all CPUs. What they mean
 * for the counts is the caller's business.
 */
#pragma once

#include "lib/pmu/open.h"
#include "record/targets/counting.h"
#include "record/targets/shared_ring.h"

enum pt_cpu_record_kind {
    PT_CPU_READING, /* a sample with its group's values */
    PT_CPU_RUNNING, /* a sample without, which only says who was running */
    PT_CPU_ENTER,   /* the task starts to run */
    PT_CPU_LEAVE,
    PT_CPU_TASK, /* a birth, a name or an exit */
    PT_CPU_LOST, /* records before this one are missing */
};

struct pt_cpu_record {
    enum pt_cpu_record_kind kind;
    size_t ring;      /* its index in `list` */
    uint64_t time_ns; /* on the kernel's clock */
    uint64_t id;      /* of the event that wrote it */
    /* Ids are 0 for the idle task and outside our pid namespace, and -1 once a task is reaped. */
    struct pt_task task;
    const struct pt_group_head *head; /* of a reading, as are `values` */
    const uint64_t *values;
    struct pt_task_record change; /* of PT_CPU_TASK */
};

struct pt_cpu_ring {
    struct pt_shared_ring shared;
    int tracker;               /* the event that reports births, names and exits; or -1 */
    struct pt_cpu_record next; /* taken from the ring, and not yet handed on */
    bool has_next;
    bool was_full; /* and the kernel has not said since that it lost records */
};

/* Zeroed, it has no rings. */
struct pt_cpu_rings {
    struct pt_kernel *kernel;
    PT_VEC(struct pt_cpu_ring) list;    /* for every CPU that is present */
    PT_VEC(struct pt_cpu_ring *) ready; /* a heap, by the time of `next` */
};

/* Adds a descriptor for each ring to `counting->polls`. Deinit even after a failure. */
struct pt_error *pt_cpu_rings_init(struct pt_cpu_rings *rings, struct pt_counting *counting);
void pt_cpu_rings_deinit(struct pt_cpu_rings *rings);
/* The ring's index in `list`, or PT_NONE. */
uint32_t pt_cpu_rings_find(const struct pt_cpu_rings *rings, int cpu);
/* Starts the reports about tasks again, which end when a CPU goes offline. */
struct pt_error *pt_cpu_rings_track(struct pt_cpu_rings *rings, size_t ring);

/* A software event whose records these rings can decode. */
struct perf_event_attr pt_cpu_rings_attr(uint64_t config);
/* Has such an event, which is open on the ring's CPU, write to the ring. */
struct pt_error *pt_cpu_rings_join(const struct pt_cpu_rings *rings, size_t ring, int fd,
                                   uint64_t *id);

/* The first record that draining has left in a ring, or NULL if there is none yet. */
const struct pt_cpu_record *pt_cpu_rings_peek(struct pt_cpu_rings *rings, size_t ring);
/* Drops that record. */
void pt_cpu_rings_skip(struct pt_cpu_rings *rings, size_t ring);
/* Hands on all records up to a time that has passed. Each lasts until `take` returns. */
struct pt_error *pt_cpu_rings_drain(struct pt_cpu_rings *rings, uint64_t until_ns,
                                    struct pt_error *(*take)(void *context,
                                                             const struct pt_cpu_record *record),
                                    void *context);
