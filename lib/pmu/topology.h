/* Reads from sysfs which CPUs this machine has, and where each of them is in it. */
#pragma once

#include "lib/model/schema.h"
#include "lib/pmu/kernel.h"

/* Replaces `cpus` with those that are "online" or "present". */
struct pt_error *pt_topology_list(const struct pt_kernel *kernel, const char *which, pt_ints *cpus);
/* Adds or replaces these CPUs, which are online. An id that the kernel lacks is 0, as in perf. */
struct pt_error *pt_topology_describe(const struct pt_kernel *kernel, const pt_ints *cpus,
                                      struct pt_schema *schema);
/* The same, with their clusters and caches, which take three times as long to read. */
struct pt_error *pt_topology_describe_fully(const struct pt_kernel *kernel, const pt_ints *cpus,
                                            struct pt_schema *schema);
