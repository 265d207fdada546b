/*
 * A CPU that goes offline freezes its counters for good, without an error, and dissolves their
 * groups. A sentinel is a group of two, whose read comes back short from then on. It stays
 * disabled, so that reading it interrupts nobody.
 */
#pragma once

#include "lib/pmu/kernel.h"

enum {
    PT_SENTINEL_SIZE = 2
};

/* Zeroed, it is closed. */
struct pt_sentinel {
    int fds[PT_SENTINEL_SIZE];
    int count;
};

/* The error's errno is ENODEV if the CPU is offline. */
struct pt_error *pt_sentinel_open(struct pt_sentinel *sentinel, struct pt_kernel *kernel, int cpu);
void pt_sentinel_close(struct pt_sentinel *sentinel, struct pt_kernel *kernel);
/* Whether the CPU has been online ever since it was opened. */
bool pt_sentinel_stands(const struct pt_sentinel *sentinel, struct pt_kernel *kernel);
