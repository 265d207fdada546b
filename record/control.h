/*
 * Receives requests to a running recorder, such as `disable`, and replies to them. They come as
 * lines on the channel of --control, as with perf stat, or as marks that the recorded command sends
 * to a socket. Nothing here blocks: the recording loop polls the descriptors, and carries the
 * requests out.
 */
#pragma once

#include "lib/base/control.h"

enum control_kind {
    CONTROL_NONE,
    CONTROL_ENABLE,
    CONTROL_DISABLE,
    CONTROL_SNAPSHOT,
    CONTROL_PING,
    CONTROL_STOP,
    CONTROL_MARK,
    CONTROL_UNKNOWN,
};

struct control_request {
    enum control_kind kind;
    char text[PT_MARK_NAME_BYTES + 1]; /* a mark's name, or the start of an unknown line */
    struct sockaddr_un sender;
    socklen_t sender_size; /* 0 for a line */
};

/* What has arrived on the channel and is not yet a request. Zeroed, it is empty. */
struct control_lines {
    char bytes[512];
    size_t size;
    bool overlong; /* the start of this line has been dropped */
};

struct control {
    struct pt_control_fds channel;
    struct control_lines lines;
    int marks;                               /* the socket, or -1 */
    char variable[2 * PT_MARK_ID_BYTES + 1]; /* the value of PT_MARK_VARIABLE */
};

#define CONTROL_CLOSED ((struct control){.channel = {-1, -1}, .marks = -1})

/* `channel` is the argument of --control, or NULL. Close it even after a failure. */
struct pt_error *control_open(struct control *control, const char *channel, bool marks);
void control_close(struct control *control);
/* Never blocks. False when there is nothing more for now. */
bool control_next(struct control *control, struct control_request *request);
void control_reply(const struct control *control, const struct control_request *request, bool done);

/* Takes the first request out of `lines`. With `idle`, nothing more is waiting to be read. */
bool control_parse(struct control_lines *lines, bool idle, struct control_request *request);
