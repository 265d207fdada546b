#include "lib/pmu/kernel.h"

#include "lib/base/parse.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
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
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * PT_SECOND + (uint64_t)now.tv_nsec;
}

static int real_wait(struct pt_kernel *kernel, struct pollfd *fds, size_t count,
                     uint64_t deadline_ns)
{
    uint64_t now = real_now_ns(kernel), left = deadline_ns > now ? deadline_ns - now : 0;
    const struct timespec timeout = {(time_t)(left / PT_SECOND), (long)(left % PT_SECOND)};
    return (int)result(ppoll(fds, count, &timeout, NULL));
}

struct pt_kernel pt_kernel_real(void)
{
    return (struct pt_kernel){real_open,  real_read,   real_ioctl, real_close, real_map,
                              real_unmap, real_now_ns, real_wait,  "/sys",     "/proc"};
}

/* A descriptor, or a negative errno. */
static int open_named(const char *format, va_list args)
{
    char path[PATH_MAX];
    if (vsnprintf(path, sizeof path, format, args) >= PATH_MAX)
        return -ENAMETOOLONG;
    return (int)result(open(path, O_RDONLY | O_CLOEXEC));
}

int pt_read_text(struct pt_buf *text, const char *path_format, ...)
{
    enum {
        STEP = 4096,
        MOST_BYTES = 16 << 20
    };
    va_list args;
    va_start(args, path_format);
    int fd = open_named(path_format, args);
    va_end(args);
    text->len = 0;
    if (fd < 0)
        return fd;
    long got;
    do {
        char *room = pt_buf_room(text, STEP);
        got = room ? result(read(fd, room, STEP)) : -ENOMEM;
        text->len += (size_t)PT_MAX(got, 0);
    } while ((got > 0 || got == -EINTR) && text->len < MOST_BYTES);
    close(fd);
    while (text->len && isspace((unsigned char)text->at[text->len - 1]))
        text->len--;
    pt_buf_text(text);
    return (int)PT_MIN(got, 0);
}

/* It allocates nothing, or running out of memory would pass for a missing file. */
bool pt_read_int(int64_t *value, const char *path_format, ...)
{
    va_list args;
    va_start(args, path_format);
    int fd = open_named(path_format, args);
    va_end(args);
    if (fd < 0)
        return false;
    char text[64] = "", *end;
    size_t size = 0;
    long got;
    do {
        got = result(read(fd, text + size, sizeof text - 1 - size));
        size += (size_t)PT_MAX(got, 0);
    } while (got > 0 || got == -EINTR);
    close(fd);
    int64_t number = strtoll(text, &end, 10);
    if (got < 0 || end == text || end[strspn(end, " \t\n")])
        return false;
    *value = number;
    return true;
}
