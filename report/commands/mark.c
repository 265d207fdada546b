/* perftape mark: asks the recorder for a snapshot and a new phase, and waits until it has them. */
#include "lib/base/control.h"
#include "lib/base/output.h"
#include "report/cli/cli.h"
#include "report/commands/commands.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    PROBE_MS = 200
};

static const struct cli_help help = {
    "perftape mark [OPTIONS] NAME",
    "Starts a phase in the recording of the command that runs it: see report --per-phase.",
    "  perftape record -- sh -c 'perftape mark build; make; perftape mark test; make test'\n"
    "  perftape mark --control fifo:ctl,ack steady\n",
};

struct settings {
    const char *control;
    bool optional;
};

static const struct pt_option options[] = {
    {"control", 0, "fifo:CTL,ACK", "mark from outside, through the recorder's --control",
     pt_set_text, offsetof(struct settings, control)},
    {"if-recording", 0, NULL, "outside a recorded command, do nothing and succeed", pt_set_flag,
     offsetof(struct settings, optional)},
    {0},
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

static struct pt_error *mark_inside(const char *name, bool optional)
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

static struct pt_error *ask_pipe(const struct pt_control_fds *fds, const char *name)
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

static struct pt_error *mark(const struct settings *settings, const struct pt_arguments *arguments)
{
    if (arguments->count != 1)
        return pt_fail(PT_ERROR_USAGE, "mark takes one name (see --help)");
    const char *name = arguments->operands[0];
    PT_TRY(pt_mark_check_name(name));
    if (!settings->control)
        return mark_inside(name, settings->optional);
    struct pt_control_fds fds;
    struct pt_error *error = pt_control_open(settings->control, false, &fds);
    if (!error)
        error = ask_pipe(&fds, name);
    pt_control_close(&fds);
    return error;
}

int command_mark(int argc, char **argv)
{
    struct settings settings = {0};
    const struct pt_option_group groups[] = {{"Options", options, &settings}, {0}};
    struct pt_arguments arguments;
    int status;
    if (!cli_parse(&help, groups, argc, argv, &arguments, &status))
        return status;
    struct pt_error *error = mark(&settings, &arguments);
    return error ? cli_fail(error) : CLI_DONE;
}
