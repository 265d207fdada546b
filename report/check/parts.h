/*
 * The parts of a check, and what they share. Each part runs its trials and adds its rows. A part
 * that finds a wrong count is run again, and adds as many rows each time.
 */
#pragma once

#include "lib/pmu/kernel.h"
#include "report/check/check.h"

/* The CPUs of one kind. Only a hybrid machine has more than one. */
struct core_type {
    const char *pmu; /* NULL if it is the only type */
    int cpu;         /* one that we may run on, or PT_ANY */
    /* What check_loop found. */
    const char *event;       /* one that counts, to try the counters with; or NULL */
    bool instructions_right; /* they can be checked for each thread too */
    double ns_per_turn;
};

/* Of the CPUs that we may run on, in the ticks of /proc/stat. */
struct cpu_times {
    uint64_t all, busy, steal;
};

struct checker {
    const struct trial_programs *programs;
    struct check_result *result;
    struct pt_kernel kernel;
    struct pt_schema machine; /* only its facts */
    pt_ints cpus;             /* that we may run on; at least one */
    bool may_count;
    struct core_type *type; /* the one that is being checked */
};

struct pt_error *check_permissions(struct checker *checker);
struct pt_error *check_page_faults(struct checker *checker);
struct pt_error *check_clocks(struct checker *checker);
struct pt_error *check_thread_faults(struct checker *checker);

/* For `checker->type`, in this order. */
struct pt_error *check_loop(struct checker *checker);
struct pt_error *check_counters(struct checker *checker);
struct pt_error *check_thread_instructions(struct checker *checker);

/* Zero if they cannot be read. */
struct cpu_times cpu_times_read(const struct checker *checker);
/* It waits a moment to see the load. Steal is measured from `start` on. */
struct pt_error *check_noise(struct checker *checker, struct cpu_times start);
