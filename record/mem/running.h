/*
 * Describes the threads and mappings that existed before sampling began. The kernel reports only
 * changes, so these are read from /proc, and given to the resolver as if the kernel had reported
 * them.
 */
#pragma once

#include "lib/mem/resolver.h"

/* Appends the threads of a process, or with PT_ANY all processes. One that is gone has none. */
struct pt_error *mem_list_tasks(const char *procfs, int pid, pt_ints *ids);
/* Tells the resolver of the threads and mappings of the process that has this thread. */
struct pt_error *mem_describe_process(struct pt_resolver *resolver, int tid);
/* The same for the kernel. Reading its symbols takes some time, which is best spent beforehand. */
struct pt_error *mem_describe_kernel(struct pt_resolver *resolver);
