#include "lib/base/control.h"

#include "lib/base/parse.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static struct pt_error *open_fifo(const char *path, int access, int *fd)
{
    struct stat status;
    if (stat(path, &status))
        return pt_fail_errno(errno, "cannot open '%s' (mkfifo makes one)", path);
    if (!S_ISFIFO(status.st_mode))
        return pt_fail(PT_ERROR_USAGE, "'%s' is not a named pipe (mkfifo makes one)", path);
    *fd = open(path, access | O_NONBLOCK | O_CLOEXEC);
    if (*fd < 0 && errno == ENXIO)
        return pt_fail(PT_ERROR_USAGE, "no recorder is reading '%s'", path);
    return *fd < 0 ? pt_fail_errno(errno, "cannot open '%s'", path) : NULL;
}

static struct pt_error *copy_descriptor(const char *text, int *fd)
{
    uint64_t number;
    if (!pt_parse_u64(text, &number) || number > INT_MAX)
        return pt_fail(PT_ERROR_USAGE, "'%s' is not the number of a descriptor", text);
    *fd = fcntl((int)number, F_DUPFD_CLOEXEC, 0);
    return *fd < 0 ? pt_fail_errno(errno, "cannot use descriptor %s", text) : NULL;
}

struct pt_error *pt_control_open(const char *text, bool recorder, struct pt_control_fds *fds)
{
    *fds = (struct pt_control_fds){-1, -1};
    bool fifo = !strncmp(text, "fifo:", 5);
    if (!fifo && strncmp(text, "fd:", 3) != 0)
        return pt_fail(PT_ERROR_USAGE, "'%s' is neither fifo:CTL[,ACK] nor fd:CTL[,ACK]", text);
    const char *names = strchr(text, ':') + 1, *comma = strchrnul(names, ',');
    char first[PATH_MAX];
    snprintf(first, sizeof first, "%.*s", (int)(comma - names), names);
    /* The recorder holds both ends, so that clients can come and go. */
    PT_TRY(fifo ? open_fifo(first, recorder ? O_RDWR : O_WRONLY, &fds->commands)
                : copy_descriptor(first, &fds->commands));
    if (!*comma || !comma[1])
        return NULL;
    return fifo ? open_fifo(comma + 1, recorder ? O_RDWR : O_RDONLY, &fds->replies)
                : copy_descriptor(comma + 1, &fds->replies);
}

void pt_control_close(struct pt_control_fds *fds)
{
    if (fds->commands >= 0)
        close(fds->commands);
    if (fds->replies >= 0)
        close(fds->replies);
    *fds = (struct pt_control_fds){-1, -1};
}

struct pt_error *pt_mark_check_name(const char *name)
{
    if (!*name || strlen(name) > PT_MARK_NAME_BYTES || strpbrk(name, "\r\n"))
        return pt_fail(PT_ERROR_USAGE, "a phase's name is one line of 1 to %d bytes",
                       PT_MARK_NAME_BYTES);
    return NULL;
}

socklen_t pt_mark_address(const char *value, struct sockaddr_un *address)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    int size = snprintf(address->sun_path + 1, sizeof address->sun_path - 1, "perftape-%.*s",
                        PT_MARK_ID_BYTES, value);
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)size);
}
