#include "record/control.h"

#include "lib/base/output.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct pt_error *control_open(struct control *control, const char *channel, bool marks)
{
    *control = CONTROL_CLOSED;
    if (channel)
        PT_TRY(pt_error_at(pt_control_open(channel, true, &control->channel), "--control"));
    if (!marks)
        return NULL;
    /* Anyone can see an abstract socket's name; the key is only in the command's environment. */
    snprintf(control->variable, sizeof control->variable, "%016" PRIx64 "%016" PRIx64,
             pt_random_id(), pt_random_id());
    struct sockaddr_un address;
    socklen_t size = pt_mark_address(control->variable, &address);
    control->marks = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (control->marks < 0 || bind(control->marks, (struct sockaddr *)&address, size))
        return pt_fail_errno(errno, "cannot listen for marks");
    return setenv(PT_MARK_VARIABLE, control->variable, 1) ? pt_fail_memory() : NULL;
}

void control_close(struct control *control)
{
    pt_control_close(&control->channel);
    if (control->marks >= 0)
        close(control->marks);
    control->marks = -1;
}

static void set_request(struct control_request *request, enum control_kind kind, const char *text)
{
    if (kind == CONTROL_MARK) {
        struct pt_error *error = pt_mark_check_name(text);
        kind = error ? CONTROL_UNKNOWN : kind;
        pt_error_destroy(error);
    }
    request->kind = kind;
    snprintf(request->text, sizeof request->text, "%.*s", PT_MARK_NAME_BYTES, text);
}

static void parse_line(const char *bytes, size_t size, struct control_request *request)
{
    static const char *const words[] = {
        [CONTROL_NONE] = "",     [CONTROL_ENABLE] = "enable", [CONTROL_DISABLE] = "disable",
        [CONTROL_PING] = "ping", [CONTROL_STOP] = "stop",     [CONTROL_SNAPSHOT] = "snapshot"};
    char copy[sizeof((struct control_lines){0}.bytes) + 1];
    while (size && isspace((unsigned char)bytes[size - 1]))
        size--;
    *(char *)mempcpy(copy, bytes, size) = '\0';
    const char *line = copy + strspn(copy, " \t");
    enum control_kind kind = CONTROL_UNKNOWN;
    for (size_t i = 0; i < PT_COUNT(words); i++)
        if (!strcasecmp(line, words[i]))
            kind = (enum control_kind)i;
    if (!strncasecmp(line, "mark", 4) && isblank((unsigned char)line[4])) {
        kind = CONTROL_MARK;
        line += 4 + strspn(line + 4, " \t");
    }
    set_request(request, kind, line);
}

bool control_parse(struct control_lines *lines, bool idle, struct control_request *request)
{
    *request = (struct control_request){0};
    while (lines->size && !request->kind) {
        size_t size = 0;
        while (size < lines->size && lines->bytes[size] && lines->bytes[size] != '\n')
            size++;
        bool ended = size < lines->size, full = size == sizeof lines->bytes;
        if (!lines->overlong)
            parse_line(lines->bytes, size, request);
        /* perf takes a word with no line end. A name might be only half there. */
        if (!ended && !full && !(idle && request->kind && request->kind < CONTROL_MARK))
            return false;
        if (full && !lines->overlong)
            request->kind = CONTROL_UNKNOWN;
        lines->overlong = full;
        lines->size -= size + ended;
        memmove(lines->bytes, lines->bytes + size + ended, lines->size);
    }
    return request->kind;
}

static bool ready(int fd, short events)
{
    return fd >= 0 && poll(&(struct pollfd){fd, events, 0}, 1, 0) > 0;
}

static bool next_line(struct control *control, struct control_request *request)
{
    struct control_lines *lines = &control->lines;
    if (control_parse(lines, false, request))
        return true;
    int *fd = &control->channel.commands;
    if (ready(*fd, POLLIN)) {
        ssize_t got = read(*fd, lines->bytes + lines->size, sizeof lines->bytes - lines->size);
        lines->size += (size_t)PT_MAX(got, 0);
        if (!got || (got < 0 && errno != EAGAIN && errno != EINTR)) {
            close(*fd);
            *fd = -1;
            lines->bytes[lines->size++] = '\n';
        }
    }
    return control_parse(lines, !ready(*fd, POLLIN), request);
}

static bool next_mark(struct control *control, struct control_request *request)
{
    char text[PT_MARK_ID_BYTES + PT_MARK_NAME_BYTES + 2];
    *request = (struct control_request){.sender_size = sizeof request->sender};
    ssize_t got = recvfrom(control->marks, text, sizeof text - 1, 0,
                           (struct sockaddr *)&request->sender, &request->sender_size);
    if (got < PT_MARK_ID_BYTES)
        return false;
    text[got] = '\0';
    bool known = !memcmp(text, control->variable + PT_MARK_ID_BYTES, PT_MARK_ID_BYTES);
    if (known)
        set_request(request, CONTROL_MARK, text + PT_MARK_ID_BYTES);
    else
        control_reply(control, request, false);
    return known;
}

bool control_next(struct control *control, struct control_request *request)
{
    return next_line(control, request) || (control->marks >= 0 && next_mark(control, request));
}

void control_reply(const struct control *control, const struct control_request *request, bool done)
{
    const char *reply = done ? PT_CONTROL_ACK : PT_CONTROL_NAK;
    /* A client that has left, or never reads, must not hold up the recording. */
    if (request->sender_size)
        sendto(control->marks, reply, sizeof PT_CONTROL_ACK, 0,
               (const struct sockaddr *)&request->sender, request->sender_size);
    else if (ready(control->channel.replies, POLLOUT))
        pt_error_destroy(pt_write_all(control->channel.replies, reply, sizeof PT_CONTROL_ACK, ""));
}
