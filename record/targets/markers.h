/*
 * The kernel does not say which counters a thread has inherited. A marker makes it tell: an
 * inherited event that counts nothing, and reports each thread that carries it as that thread runs.
 *
 * A thread gets one marker before its counters are opened and another after they are on. A
 * descendant that carries the second has all of those counters. One that carries only the first was
 * born meanwhile, and may have any part of them.
 */
#pragma once

#include "record/targets/counting.h"
#include "record/targets/shared_ring.h"

enum pt_marker_kind {
    PT_MARKER_BEFORE = 1 << 0,
    PT_MARKER_AFTER = 1 << 1,
};

/* One marker on one CPU. */
struct pt_marker {
    uint64_t id; /* the kernel's, which rises with each event */
    uint32_t owner;
    uint8_t kind;
    int fd;
};

/* What one thread has been seen to carry of one owner's markers. */
struct pt_sighting {
    int tid;
    uint32_t owner;
    uint8_t kinds;
    bool exited;
};

/* Zeroed, it is closed, and marks nothing. */
struct pt_markers {
    struct pt_counting *counting;
    pt_ints cpus;
    PT_VEC(struct pt_shared_ring) rings; /* one for each of `cpus` */
    PT_VEC(struct pt_marker) events;
    PT_VEC(struct pt_sighting) sightings;
    size_t sorted; /* so many of them are in order, and merged */
    bool lost;     /* a ring was full, so sightings may be missing; the caller resets it */
};

/* Deinit even after a failure. */
struct pt_error *pt_markers_init(struct pt_markers *markers, struct pt_counting *counting);
void pt_markers_deinit(struct pt_markers *markers);
/* Takes a descriptor for each of `cpus`. `owner` is the caller's number for the thread. */
struct pt_error *pt_markers_open(struct pt_markers *markers, int tid, uint32_t owner,
                                 enum pt_marker_kind kind);
void pt_markers_close(struct pt_markers *markers, uint32_t owner);

/* Empties the rings. Call it often, as every context switch of a marked thread is a record. */
struct pt_error *pt_markers_collect(struct pt_markers *markers);
/* A thread's sightings so far, one for each owner. They last until the next call of any kind. */
const struct pt_sighting *pt_markers_find(struct pt_markers *markers, int tid, size_t *count);
/* Forgets the threads that have exited, because their ids will be used again. */
void pt_markers_forget_exited(struct pt_markers *markers);
