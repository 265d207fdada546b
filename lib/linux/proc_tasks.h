/*
 * Lists processes and threads from procfs. A task can end at any moment, so one that is gone is
 * never an error. `procfs` is where that file system is mounted.
 */
#pragma once

#include "lib/base/vec.h"

/* Both append ids, in no particular order. */
struct pt_error *pt_proc_processes(const char *procfs, pt_ints *pids);
struct pt_error *pt_proc_threads(const char *procfs, int pid, pt_ints *tids);
/* The process that a thread belongs to; 0 if the thread is gone, and after an error. */
struct pt_error *pt_proc_process_of(const char *procfs, int tid, int *pid);
