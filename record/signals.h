/*
 * Signal handling for the recorder. SIGCHLD and the requests to stop, such as SIGINT and SIGTERM,
 * are blocked and read from a signalfd. There are no handlers, so the recording loop can wait for
 * signals in the same poll as for everything else.
 */
#pragma once

#include "lib/base/error.h"

#include <signal.h>

struct signals {
    int fd;            /* or -1 */
    sigset_t original; /* the mask to give a command */
};

struct caught {
    int number;
    bool whole_group; /* the terminal sent it to all of our process group */
};

/* Call it before any thread is started. */
struct pt_error *signals_open(struct signals *signals);
/* The signals stay blocked: one that comes late must not change the exit status. */
void signals_close(struct signals *signals);
/* SIGCHLD, or a request to stop. Never blocks. */
bool signals_next(const struct signals *signals, struct caught *caught);
/* Put these around a call that may block for ever, so that a request to stop kills the program. */
void signals_unblock_stop(sigset_t *before);
void signals_restore(const sigset_t *before);
