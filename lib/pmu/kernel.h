/*
 * The system calls that counting needs, as a table of functions, and the places of sysfs and
 * procfs. Code that counts goes through this table and not straight to Linux. Tests can then supply
 * a fake kernel, with PMUs and failures that the real machine does not have.
 */
#pragma once

#include "lib/base/buf.h"

#include <linux/perf_event.h>
#include <poll.h>
#include <sys/types.h>

/* Calls return a negative errno on failure. Implementations embed this as their first member. */
struct pt_kernel {
    int (*open)(struct pt_kernel *kernel, struct perf_event_attr *attr, int pid, int cpu,
                int group_fd, unsigned long flags);
    ssize_t (*read)(struct pt_kernel *kernel, int fd, void *bytes, size_t size);
    int (*ioctl)(struct pt_kernel *kernel, int fd, unsigned long request, unsigned long argument);
    void (*close)(struct pt_kernel *kernel, int fd);
    int (*map)(struct pt_kernel *kernel, int fd, size_t size, void **ring);
    void (*unmap)(struct pt_kernel *kernel, void *ring, size_t size);
    /* CLOCK_MONOTONIC. */
    uint64_t (*now_ns)(struct pt_kernel *kernel);
    /* As poll, until a time on that clock. */
    int (*wait)(struct pt_kernel *kernel, struct pollfd *fds, size_t count, uint64_t deadline_ns);
    /* The CPU time of a process's threads, with those that have ended. */
    int (*process_cpu_ns)(struct pt_kernel *kernel, int pid, uint64_t *ns);
    const char *sysfs, *procfs; /* "/sys", "/proc" */
    bool foreign_procfs; /* its tasks are numbered for another pid namespace, or it is missing */
};

struct pt_kernel pt_kernel_real(void);
