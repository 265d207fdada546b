#include "lib/base/mark.h"

#include "lib/base/output.h"
#include "lib/include/perftape/write.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    PROBE_MS = 200
};

static struct pt_error *gone(void)
{
    return pt_fail(PT_ERROR_USAGE, "the recorder has ended, or cannot be reached from here");
}

static struct pt_error *read_reply(int fd)
{
    char reply[sizeof PT_CONTROL_ACK];
    if (read(fd, reply, sizeof reply) != sizeof reply)
        return gone();
    if (memcmp(reply, PT_CONTROL_ACK, sizeof reply) != 0)
        return pt_fail(PT_ERROR_USAGE, "the recorder refused the mark");
    return NULL;
}

static struct pt_error *ask_socket(int fd, const char *variable, const char *name)
{
    struct sockaddr_un address;
    socklen_t size = pt_mark_address(variable, &address);
    /* Binding to no name gives this end one, for the reply. */
    if (bind(fd, (struct sockaddr *)&address, sizeof address.sun_family))
        return pt_fail_errno(errno, "cannot bind a socket");
    char text[PT_MARK_ID_BYTES + PT_MARK_NAME_BYTES + 1];
    snprintf(text, sizeof text, "%s%s", variable + PT_MARK_ID_BYTES, name);
    if (connect(fd, (struct sockaddr *)&address, size) || send(fd, text, strlen(text), 0) < 0)
        return gone();
    /* Nothing tells a datagram socket that its peer was killed, but sending to it fails. */
    while (poll(&(struct pollfd){fd, POLLIN, 0}, 1, PROBE_MS) <= 0)
        if (send(fd, "", 0, 0) < 0)
            return gone();
    return read_reply(fd);
}

struct pt_error *pt_mark_from_inside(const char *name, bool optional)
{
    const char *variable = getenv(PT_MARK_VARIABLE);
    if (!variable && optional)
        return NULL;
    if (!variable || strlen(variable) != 2 * PT_MARK_ID_BYTES)
        return pt_fail(PT_ERROR_USAGE,
                       "not inside a recorded command: " PT_MARK_VARIABLE " is not set by a "
                       "recorder (see --control and --if-recording)");
    int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return pt_fail_errno(errno, "cannot create a socket");
    struct pt_error *error = ask_socket(fd, variable, name);
    close(fd);
    return error;
}

struct pt_error *pt_mark_through_pipe(const struct pt_control_fds *fds, const char *name)
{
    if (fds->replies < 0)
        return pt_fail(PT_ERROR_USAGE, "--control needs ACK too, to wait for the snapshot");
    char text[PT_MARK_NAME_BYTES + sizeof "mark \n"];
    /* Replies that earlier clients never read must not pass for this one. */
    struct pollfd reply = {fds->replies, POLLIN, 0};
    while (poll(&reply, 1, 0) > 0 && read(fds->replies, text, sizeof text) > 0)
        continue;
    snprintf(text, sizeof text, "mark %s\n", name);
    PT_TRY(pt_write_all(fds->commands, text, strlen(text), "the control pipe"));
    poll(&reply, 1, -1);
    return read_reply(fds->replies);
}

struct pt_error *pt_recorder_mark(const char *phase)
{
    PT_TRY(pt_mark_check_name(phase ? phase : ""));
    return pt_mark_from_inside(phase, true);
}
