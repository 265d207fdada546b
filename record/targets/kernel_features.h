/*
 * Tests for two kernel features that per-thread counting uses. Distributions backport fixes, so the
 * version number cannot be trusted, and each feature is tried instead.
 */
#pragma once

#include "lib/pmu/kernel.h"

#define PT_FORMAT_LOST (1U << 4) /* PERF_FORMAT_LOST, which older headers lack */

/* Whether reading an event can say how many records it has dropped: since Linux 6.0. */
bool pt_kernel_counts_lost(struct pt_kernel *kernel);
/*
 * Whether an inherited event reports its counts as its thread exits. Linux 5.13 stopped doing so by
 * mistake, for some years. Starts a child process, which exits at once.
 */
struct pt_error *pt_kernel_reports_exits(struct pt_kernel *kernel, int cpu, bool *reports);
