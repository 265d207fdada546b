/*
 * Follows some processes and those that they start, and adds up their CPU time, waits, memory and
 * disk traffic from /proc.
 *
 * When a parent waits for a child, the kernel adds the child's CPU time and disk traffic to the
 * parent's. So the sum over the living processes is exact, even for a child that was never seen.
 * The time that a child waited for a CPU is not handed on, and nothing is if the child outlives its
 * parent. A reading that lacks something for such a reason is incomplete.
 */
#pragma once

#include "lib/base/keys.h"
#include "lib/linux/kept_file.h"
#include "lib/model/context.h"
#include "lib/pmu/kernel.h"

#include <sys/resource.h>

enum tasks_figure {
    /* Parents inherit these. */
    TASKS_CPU_NS,
    TASKS_READ_BYTES,
    TASKS_WRITTEN_BYTES,
    TASKS_INHERITED,

    TASKS_WAIT_NS = TASKS_INHERITED,
    TASKS_RESIDENT_BYTES,
    TASKS_FIGURES
};

/* Set the first group, and zero the rest. */
struct tasks {
    struct pt_kernel *kernel;
    struct pt_kept_files *files;
    int command;            /* the one that the recorder will wait for, or 0 */
    bool existing_children; /* count also those that were started before */

    /* The result. Counts are since the start. */
    struct pt_context_reading totals[TASKS_FIGURES];
    size_t file_count; /* that a reading takes */

    PT_VEC(struct process) list; /* parents before their children */
    struct pt_keys pids;         /* numbered as `list` is */
    pt_ints children;
    uint64_t settled[TASKS_INHERITED]; /* to be added to the sum over `list` */
    uint64_t peak_bytes;               /* since the last result */
    uint64_t highest_bytes;            /* since the start */
    unsigned supported, lost;          /* figures, a bit each */
    bool started, lists_children;
    bool had_children; /* some were inherited before the last result */
};

void tasks_deinit(struct tasks *tasks);
/* Takes the reading that the counts start from. */
struct pt_error *tasks_start(struct tasks *tasks, const pt_ints *pids);
/* Whether one of the processes is still there, and if so whether it is ending. */
bool tasks_is_there(struct tasks *tasks, int pid, bool *ending);
/* The last look at the command: it has ended, and has not been waited for yet. */
struct pt_error *tasks_command_ends(struct tasks *tasks);
/* Sets `totals`. `usage` is what waiting for the command gave, or NULL before that. */
struct pt_error *tasks_read(struct tasks *tasks, const struct rusage *usage);
