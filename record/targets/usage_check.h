/*
 * Finds out whether the kernel stopped counting one of the command's descendants, as it does when
 * one executes a setuid program. The resource usage that wait4 reports still includes such a
 * process. So one more counter takes the command's page faults and CPU time, and at the end a large
 * shortfall against wait4's figures shows that something was not counted. It is only asked where
 * exec_watch.h could not be used.
 */
#pragma once

#include "record/targets/counting.h"

#include <sys/resource.h>

/* Zeroed, it is closed, and finds nothing. */
struct pt_usage_check {
    struct pt_counting *counting;
    int fd;
    uint64_t faults_before; /* the exec */
};

/* For a command that is held before its exec. */
struct pt_error *pt_usage_check_init(struct pt_usage_check *check, struct pt_counting *counting);
void pt_usage_check_deinit(struct pt_usage_check *check);
/* At the end: notes in `counting` if counts are missing. `usage` is NULL if the command runs on. */
struct pt_error *pt_usage_check_finish(const struct pt_usage_check *check,
                                       const struct rusage *usage);

/* What wait4 reports, with faults only from the exec on, and what the counter has. */
struct pt_usage_figures {
    uint64_t faults, cpu_ns, system_ns, switches;
    uint64_t counted_faults, counted_ns;
};

/* Whether the counter lacks more than a command that was counted throughout can. */
bool pt_usage_shows_loss(const struct pt_usage_figures *figures);
