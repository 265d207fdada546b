/*
 * Tells whether the threads that were given counters, or any of their descendants, still have them.
 * Each gets an inherited dummy event, and polling that gives POLLHUP once its last copy is gone.
 * This shows whether processes have outlived the command.
 *
 * The kernel takes all events from a thread that executes a setuid program, so a thread that lives
 * on after its event has hung up is no longer being counted.
 */
#pragma once

#include "record/targets/counting.h"
#include "record/targets/shared_ring.h"

struct pt_present {
    struct pt_task task;
    uint32_t root;
};

/* Zeroed, it follows nobody, and every call does nothing. */
struct pt_presence {
    struct pt_counting *counting;
    struct pt_shared_ring ring; /* an event without a ring always hangs up */
    PT_VEC(struct pt_present) threads;
    PT_VEC(struct pollfd) polls; /* one for each of `threads` */
};

/* Deinit even after a failure. */
struct pt_error *pt_presence_init(struct pt_presence *presence, struct pt_counting *counting);
void pt_presence_deinit(struct pt_presence *presence);
/* `root` is the caller's number for the thread. */
struct pt_error *pt_presence_add(struct pt_presence *presence, struct pt_task task, uint32_t root);
void pt_presence_drop(struct pt_presence *presence, uint32_t root);

/*
 * Forgets those that have hung up, and notes in `counting` if one had gained privileges. It waits
 * for the rest until a time on the kernel's clock, which may be 0.
 */
struct pt_error *pt_presence_update(struct pt_presence *presence, uint64_t until_ns);

static inline bool pt_presence_any(const struct pt_presence *presence)
{
    return presence->threads.len;
}
