/* The whole recorder on the fake kernel's clock, where every thread faults once a millisecond. */
#pragma once

#include "lib/replay/replay.h"
#include "record/session.h"
#include "tests/support/check.h"
#include "tests/support/fake_kernel.h"

#include <limits.h>

enum {
    PID = 77
};

struct row {
    uint64_t end_ns, duration_ns, count;
    enum pt_status status;
    uint32_t incident;
    uint64_t enabled_ns;
};

struct trial {
    struct fake_kernel *fake;
    struct session session;
    char path[PATH_MAX];
    uint64_t origin_ns, waits, next_tick;
    void (*at_wait)(struct trial *trial, uint64_t deadline_ns);
    int requests;

    PT_VEC(struct row) rows;
    uint64_t missed_ticks, sampled_ticks; /* in the last segment */
    size_t files, idle_threads;
    size_t bytes[2], descriptors[2]; /* at the same point of an early and a late file */
};

struct trial *trial_create(enum fake_machine machine);
int trial_set_up(void **state);
int trial_tear_down(void **state);
#define TRIAL(name) cmocka_unit_test_setup_teardown(name, trial_set_up, trial_tear_down)

/* Unless the options have -e, it counts page faults. */
void trial_record(struct trial *trial, const char *options);
/* Reads all the files as one, keeps the first event's rows, and returns the last. */
struct row trial_replay(struct trial *trial, struct pt_query query);

size_t trial_count_entries(const char *folder);
/* The fake clock stands still while other threads finish what they have been given. */
void trial_await_workers(const struct trial *trial);
/* For `at_wait`: a kill at the end of the wait would lose at most a second, or a period. */
void trial_check_file_is_recent(struct trial *trial, uint64_t deadline_ns);
