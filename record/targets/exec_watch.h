/*
 * Notices each program that the kernel stops counting because it gained privileges. The kernel then
 * reports an exec and an exit, with no code mapped between them.
 *
 * Those reports need an inherited event for each CPU, and every such event makes starting a thread
 * some 2 us slower. So the watch is only kept on a machine with few CPUs. `counting->sees_execs`
 * says whether it has seen everything; where not, the checks of presence.h and of the command's
 * usage stand in for it.
 */
#pragma once

#include "record/targets/counting.h"
#include "record/targets/notices.h"
#include "record/targets/shared_ring.h"

struct pt_exec_event {
    uint32_t root;
    int fd;
};

struct pt_exec_watch {
    struct pt_counting *counting;
    PT_VEC(struct pt_shared_ring) rings; /* one for each CPU; none if it is not kept */
    size_t first_poll;                   /* where they are in `counting->polls` */
    PT_VEC(struct pt_exec_event) events;
    struct pt_notice_queue queue;
    pt_ints loading; /* the threads that are in the middle of an exec */
};

/* Deinit even after a failure. */
struct pt_error *pt_exec_watch_init(struct pt_exec_watch *watch, struct pt_counting *counting);
void pt_exec_watch_deinit(struct pt_exec_watch *watch);
/* Call it before the thread's counters are opened: it stops if it would take their descriptors. */
struct pt_error *pt_exec_watch_add(struct pt_exec_watch *watch, int tid, uint32_t root);
void pt_exec_watch_drop(struct pt_exec_watch *watch, uint32_t root);
/* Takes in the reports so far, and notes in `counting` if counts are missing. */
struct pt_error *pt_exec_watch_update(struct pt_exec_watch *watch);
