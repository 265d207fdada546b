/*
 * How perftape bench drives the recorder. One recorder serves all its runs, and takes one step at a
 * time from a socket: a command to run, or an order to write the runs so far. It holds runs back
 * until then, so that nobody encodes or analyses anything while a command is being timed, and so
 * that a round which is interrupted leaves no trace.
 *
 * A step is one packet: its head, and then strings that each end in a NUL. They are the file for
 * standard input, a key and a value for each fact, and the command's words.
 */
#pragma once

#include "lib/base/error.h"

enum step_kind {
    STEP_RECORD,
    STEP_WARM_UP,  /* it runs in the same way, but is not kept */
    STEP_PREPARE,  /* it is not counted */
    STEP_CLEAN_UP, /* the same, but it runs even after a request to stop */
    STEP_WRITE,    /* no command and no reply: the runs appear on the pipe */
};

struct step_head {
    uint32_t kind;
    uint32_t facts; /* how many, to store with the run */
    uint32_t show_output;
};

struct step_reply {
    int32_t status;   /* as a shell would give it */
    uint32_t stopped; /* a signal has asked to stop, so the command may not have run to its end */
};

struct session;

/* Takes steps until the socket is closed. */
struct pt_error *steps_serve(struct session *session);
