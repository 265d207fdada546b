/*
 * The small programs whose counts are known. They are part of perftape itself, which the recorder
 * runs as `perftape check --workload NAME SIZE`. That option is no interface: it can change in any
 * version. Each does its work in proportion to SIZE, and then reports its own clocks.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define WORKLOAD_OPTION "--workload"

/* The names, with what SIZE counts. */
#define WORKLOAD_LOOP "loop"       /* turns of the loop */
#define WORKLOAD_FAULTS "faults"   /* page faults */
#define WORKLOAD_SPIN "spin"       /* nanoseconds of CPU time */
#define WORKLOAD_THREADS "threads" /* threads, one after another */

/* Thread N, from 1, has this name and then N, and does N times THREAD_FAULTS and THREAD_TURNS. */
#define THREAD_NAME "check-"

#if defined(__x86_64__) || defined(__aarch64__)
#define LOOP_IS_KNOWN true
#else
#define LOOP_IS_KNOWN false /* a compiler chose its instructions */
#endif

enum {
    LOOP_INSTRUCTIONS = 4, /* in each turn */
    LOOP_BRANCHES = 1,
    THREAD_FAULTS = 2000,
    THREAD_TURNS = 2500000,
    WORKLOAD_REPORT_FD = 3,
};

/* What a workload writes to WORKLOAD_REPORT_FD as its last act. */
struct workload_report {
    uint64_t cpu_ns;     /* of the whole process */
    uint64_t elapsed_ns; /* of the work alone */
};

/* False if there is no such workload, or it failed. */
bool workload_run(const char *name, const char *size);
