#include "record/targets/kernel_features.h"

#include "lib/pmu/ring.h"
#include "record/targets/counting.h"

#include <errno.h>
#include <sys/wait.h>
#include <unistd.h>

bool pt_kernel_counts_lost(struct pt_kernel *kernel)
{
    struct perf_event_attr attr = pt_dummy_attr();
    attr.read_format = PT_FORMAT_LOST;
    int fd = kernel->open(kernel, &attr, 0, PT_ANY, -1, 0);
    if (fd >= 0)
        kernel->close(kernel, fd);
    return fd >= 0;
}

static struct pt_error *see_child_exit(struct pt_kernel *kernel, int fd, bool *reports)
{
    struct pt_ring ring;
    PT_TRY(pt_ring_init(&ring, kernel, fd, 1));
    pid_t child = fork();
    if (!child)
        _exit(0);
    struct pt_error *error = child < 0 ? pt_fail_errno(errno, "cannot start a process") : NULL;
    while (child > 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
    *reports =
        kernel->wait(kernel, &(struct pollfd){fd, POLLIN, 0}, 1, 0) >= 0 && pt_ring_next(&ring);
    pt_ring_deinit(&ring);
    return error;
}

struct pt_error *pt_kernel_reports_exits(struct pt_kernel *kernel, int cpu, bool *reports)
{
    /* The anchor is not inherited, so the child cannot swap its events with ours. */
    struct perf_event_attr attr = pt_dummy_attr();
    int anchor = kernel->open(kernel, &attr, 0, cpu, -1, 0);
    attr.inherit = attr.inherit_stat = 1;
    int fd = anchor < 0 ? anchor : kernel->open(kernel, &attr, 0, cpu, -1, 0);
    struct pt_error *error =
        fd < 0 ? pt_fail_errno(-fd, "cannot follow threads") : see_child_exit(kernel, fd, reports);
    if (fd >= 0)
        kernel->close(kernel, fd);
    if (anchor >= 0)
        kernel->close(kernel, anchor);
    return error;
}
