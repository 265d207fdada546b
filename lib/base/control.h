/*
 * The two ways of steering a running recorder, as far as the recorder and its clients must agree on
 * them. The control channel is that of perf stat --control: a pair of pipes that carry commands and
 * replies. A mark names a phase, and is sent from within the recorded command to a socket that its
 * environment names.
 */
#pragma once

#include "lib/base/error.h"

#include <sys/socket.h>
#include <sys/un.h>

/* A reply is sent with its NUL, as perf's is. */
#define PT_CONTROL_ACK "ack\n"
#define PT_CONTROL_NAK "nak\n"

/*
 * In a recorded command's environment: an abstract datagram socket's name and a key, each of
 * PT_MARK_ID_BYTES. A mark is the key and then the phase's name, and gets a reply.
 */
#define PT_MARK_VARIABLE "PERFTAPE_MARK"

enum {
    PT_MARK_ID_BYTES = 16,
    PT_MARK_NAME_BYTES = 255
};

/* Each is -1 where there is none. */
struct pt_control_fds {
    int commands, replies;
};

/*
 * Opens "fifo:CTL[,ACK]" or "fd:CTL[,ACK]", for the recorder or else for a client, which needs a
 * recorder to be there. Close it even after a failure.
 */
struct pt_error *pt_control_open(const char *text, bool recorder, struct pt_control_fds *fds);
void pt_control_close(struct pt_control_fds *fds);

struct pt_error *pt_mark_check_name(const char *name);
/* The socket that a value of PT_MARK_VARIABLE names. Returns the size of the address. */
socklen_t pt_mark_address(const char *value, struct sockaddr_un *address);
