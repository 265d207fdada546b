#include "lib/pmu/kernel.h"

#include "lib/base/clock.h"
#include "lib/base/parse.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static long result(long value)
{
    return value < 0 ? -errno : value;
}

static int real_open(struct pt_kernel *kernel, struct perf_event_attr *attr, int pid, int cpu,
                     int group_fd, unsigned long flags)
{
    (void)kernel;
    return (int)result(
        syscall(SYS_perf_event_open, attr, pid, cpu, group_fd, flags | PERF_FLAG_FD_CLOEXEC));
}

static ssize_t real_read(struct pt_kernel *kernel, int fd, void *bytes, size_t size)
{
    (void)kernel;
    return result(read(fd, bytes, size));
}

static int real_ioctl(struct pt_kernel *kernel, int fd, unsigned long request,
                      unsigned long argument)
{
    (void)kernel;
    return (int)result(ioctl(fd, request, argument));
}

static void real_close(struct pt_kernel *kernel, int fd)
{
    (void)kernel;
    close(fd);
}

static int real_map(struct pt_kernel *kernel, int fd, size_t size, void **ring)
{
    (void)kernel;
    *ring = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    return *ring == MAP_FAILED ? -errno : 0;
}

static void real_unmap(struct pt_kernel *kernel, void *ring, size_t size)
{
    (void)kernel;
    munmap(ring, size);
}

static uint64_t real_now_ns(struct pt_kernel *kernel)
{
    (void)kernel;
    return pt_clock_ns(CLOCK_MONOTONIC);
}

static int real_wait(struct pt_kernel *kernel, struct pollfd *fds, size_t count,
                     uint64_t deadline_ns)
{
    uint64_t now = real_now_ns(kernel), left = deadline_ns > now ? deadline_ns - now : 0;
    const struct timespec timeout = {(time_t)(left / PT_SECOND), (long)(left % PT_SECOND)};
    return (int)result(ppoll(fds, count, &timeout, NULL));
}

static int real_process_cpu_ns(struct pt_kernel *kernel, int pid, uint64_t *ns)
{
    (void)kernel;
    clockid_t clock;
    struct timespec time;
    if (clock_getcpuclockid(pid, &clock) || clock_gettime(clock, &time))
        return -ESRCH;
    *ns = (uint64_t)time.tv_sec * PT_SECOND + (uint64_t)time.tv_nsec;
    return 0;
}

struct pt_kernel pt_kernel_real(void)
{
    return (struct pt_kernel){real_open,  real_read,   real_ioctl, real_close,          real_map,
                              real_unmap, real_now_ns, real_wait,  real_process_cpu_ns, "/sys",
                              "/proc"};
}
