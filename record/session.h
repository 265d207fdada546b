/*
 * One invocation of the recorder. A session prepares what all runs share: the events, the
 * description of the machine, the control channel and the output. It then makes the warm-up runs
 * and the recorded ones (run.h), with --pre and --post around each, finishes the file, and chooses
 * the exit status.
 */
#pragma once

#include "record/child.h"
#include "record/console.h"
#include "record/control.h"
#include "record/settings.h"

/* Set the first three and zero the rest. */
struct session {
    struct settings *settings;
    struct pt_kernel *kernel;
    struct signals signals;

    struct console console;
    struct pt_log log;
    struct control control;
    struct pt_event_list list;
    mem_breakpoints breakpoints; /* those of `list` that name symbols */
    struct pt_schema common;     /* the facts and formulas of every segment */
    struct pt_buf program;
    struct launch launch;
    struct child child;
    struct store *store;
    struct store_request copy_request;
    struct store *copy; /* the pipe to perftape stat, if `store` is something else */
    struct pt_sink *writer;
    bool probed;
    uint32_t warned_of; /* for the request of each run's targets */
    bool stopping;      /* a signal or a request has asked for no more runs */
    int status;         /* the first that was not 0 */
    int failure;        /* the status after an error */

    /* Of the recorded runs so far. */
    uint64_t runs, snapshots, missed_ticks, recorded_ns;
};

/* Records, says what went wrong, and gives the exit status. Frees all but the first three. */
int session_record(struct session *session);

/* Passes signals on, and notes whether the child has ended. Never blocks. */
void session_take_signals(struct session *session);
/* Waits for the child while nothing is counted. Requests are answered, so that it cannot hang. */
void session_await_child(struct session *session);
/* Runs a command that is not counted, to its end. */
struct pt_error *session_run_uncounted(struct session *session, struct launch launch);
/* Passes on the result of finding or releasing the command, and notes the status it calls for. */
struct pt_error *session_cannot_run(struct session *session, struct pt_error *error);
