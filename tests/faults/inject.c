/*
 * Makes one call fail, as FAULT says: "alloc N", "read N" (EIO), "write N" (ENOSPC, from then on),
 * "pipe N" (EPIPE, from then on), or "short 0": every transfer is interrupted once, and then short.
 * "kill N" is kill -9 before a call that can change a file, and "stop 0" is SIGSTOP before the
 * first exchange of two files. It says "injected" on standard error when it does. With LIKE_NFS
 * set, there are no unnamed files and no flags for renaming.
 */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap chooses these names */
__typeof__(malloc) __real_malloc, __wrap_malloc;
__typeof__(calloc) __real_calloc, __wrap_calloc;
__typeof__(realloc) __real_realloc, __wrap_realloc;
__typeof__(strdup) __real_strdup, __wrap_strdup;
__typeof__(read) __real_read, __wrap_read;
__typeof__(pread) __real_pread64, __wrap_pread64;
__typeof__(write) __real_write, __wrap_write;
__typeof__(open) __real_open64, __wrap_open64;
__typeof__(linkat) __real_linkat, __wrap_linkat;
__typeof__(renameat2) __real_renameat2, __wrap_renameat2;
__typeof__(unlink) __real_unlink, __wrap_unlink;

static atomic_long calls;

static bool fails(const char *kind, bool lasting, int number)
{
    const char *fault = getenv("FAULT");
    if (!fault || strncmp(fault, kind, strlen(kind)) != 0)
        return false;
    long call = calls++, chosen = strtol(fault + strlen(kind), NULL, 10);
    if (call == chosen)
        fputs("injected\n", stderr);
    errno = number;
    return call == chosen || (lasting && call > chosen);
}

/* Only files: a counter or a signal is never read in parts. */
static bool stutters(int fd, size_t *size)
{
    const char *fault = getenv("FAULT");
    struct stat status;
    if (!fault || strcmp(fault, "short 0") != 0 || fstat(fd, &status) ||
        !(S_ISREG(status.st_mode) || S_ISFIFO(status.st_mode)))
        return false;
    long call = calls++;
    if (!call)
        fputs("injected\n", stderr);
    size_t most = 5 + (size_t)call % 29;
    *size = *size < most ? *size : most;
    errno = EINTR;
    return call % 2 == 0;
}

static void die_if_due(void)
{
    if (fails("kill", true, 0))
        raise(SIGKILL);
}

void *__wrap_malloc(size_t size)
{
    return fails("alloc", false, ENOMEM) ? NULL : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size)
{
    return fails("alloc", false, ENOMEM) ? NULL : __real_calloc(count, size);
}

void *__wrap_realloc(void *old, size_t size)
{
    return fails("alloc", false, ENOMEM) ? NULL : __real_realloc(old, size);
}

char *__wrap_strdup(const char *text)
{
    return fails("alloc", false, ENOMEM) ? NULL : __real_strdup(text);
}

ssize_t __wrap_read(int fd, void *bytes, size_t size)
{
    return fails("read", false, EIO) || stutters(fd, &size) ? -1 : __real_read(fd, bytes, size);
}

ssize_t __wrap_pread64(int fd, void *bytes, size_t size, off_t offset)
{
    return fails("read", false, EIO) || stutters(fd, &size)
               ? -1
               : __real_pread64(fd, bytes, size, offset);
}

ssize_t __wrap_write(int fd, const void *bytes, size_t size)
{
    die_if_due();
    bool failing =
        fails("write", true, ENOSPC) || fails("pipe", true, EPIPE) || stutters(fd, &size);
    return failing ? -1 : __real_write(fd, bytes, size);
}

int __wrap_open64(const char *path, int flags, ...)
{
    bool unnamed = (flags & O_TMPFILE) == O_TMPFILE;
    if (!unnamed && !(flags & O_CREAT))
        return __real_open64(path, flags);
    va_list arguments;
    va_start(arguments, flags);
    mode_t mode = va_arg(arguments, mode_t);
    va_end(arguments);
    die_if_due();
    errno = EOPNOTSUPP;
    return unnamed && getenv("LIKE_NFS") ? -1 : __real_open64(path, flags, mode);
}

int __wrap_linkat(int from_folder, const char *from, int to_folder, const char *to, int flags)
{
    die_if_due();
    return __real_linkat(from_folder, from, to_folder, to, flags);
}

int __wrap_renameat2(int from_folder, const char *from, int to_folder, const char *to,
                     unsigned flags)
{
    die_if_due();
    if (flags & RENAME_EXCHANGE && fails("stop", false, 0))
        raise(SIGSTOP);
    errno = EINVAL;
    return getenv("LIKE_NFS") ? -1 : __real_renameat2(from_folder, from, to_folder, to, flags);
}

int __wrap_unlink(const char *path)
{
    die_if_due();
    return __real_unlink(path);
}
/* NOLINTEND(bugprone-reserved-identifier) */
