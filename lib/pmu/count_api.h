/*
 * The library's public counter (perftape/count.h). It opens events on each pair of a CPU and a
 * thread, with the same code as the recorder. This header adds a way to open it on a fake kernel,
 * for tests.
 */
#pragma once

#include "lib/include/perftape/count.h"
#include "lib/pmu/kernel.h"

/* `kernel` is borrowed; NULL is the real one. */
struct pt_error *pt_counter_open_on(struct pt_kernel *kernel, const char *event, const int *cpus,
                                    size_t cpu_count, const int *threads, size_t thread_count,
                                    unsigned flags, struct pt_counter **counter);
struct pt_error *pt_counter_open_group_on(struct pt_kernel *kernel, const char *const *events,
                                          size_t event_count, const int *cpus, size_t cpu_count,
                                          const int *threads, size_t thread_count, unsigned flags,
                                          struct pt_counter **counter);
