/*
 * The disk traffic of one process alone. The kernel's figure also gains that of each child that the
 * process waits for. Over a time in which that has happened, only the figure of its first thread is
 * known to be its own, which is all there is unless it has other threads.
 */
#pragma once

#include "lib/linux/process_files.h"

enum {
    OWN_TRAFFIC_FIGURES = 2 /* bytes read, and bytes written */
};

/* Zeroed, it counts from its first reading, which is incomplete. */
struct own_traffic {
    uint64_t totals[OWN_TRAFFIC_FIGURES];
    bool has_base; /* the rest is what the last reading found; zeros stand for the birth */
    struct pt_process_io all, first_thread;
    struct pt_task_state stat;
};

/*
 * Adds the traffic since the last reading to `totals`, if it `counts`. `exact` says whether that is
 * all of it. Gives 0 or -errno.
 */
int own_traffic_read(struct own_traffic *traffic, struct pt_kept_files *files, const char *procfs,
                     int pid, bool counts, bool *exact);
