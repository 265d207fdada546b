/*
 * Notices when the processes and threads of -p and -t have ended, so that recording can stop.
 * Polling an event that has a ring buffer gives POLLHUP once its thread has ended. A process is
 * watched through one living thread at a time, and has ended when no other is left.
 */
#pragma once

#include "lib/pmu/ring.h"
#include "record/targets/counting.h"

struct pt_watched {
    int id;
    bool process;
    struct pt_ring ring;
};

/* Zeroed, it watches nothing. */
struct pt_watch {
    struct pt_counting *counting;
    PT_VEC(struct pt_watched) list; /* their descriptors come first in `counting->polls` */
    size_t living;
};

/* Deinit even after a failure. */
struct pt_error *pt_watch_init(struct pt_watch *watch, struct pt_counting *counting);
void pt_watch_deinit(struct pt_watch *watch);
/* `news` says whether a thread has hung up. */
struct pt_error *pt_watch_service(struct pt_watch *watch, bool *news);
