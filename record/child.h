/*
 * Starts the recorded command, and waits for it. Counters can be opened only on a process that
 * exists, but must be ready before its first instruction. So the child is forked, and held on a
 * socket until the recorder releases it to exec. The same socket brings back the errno if the exec
 * fails.
 *
 * A breakpoint on a symbol needs the address at which the program is loaded. Then the child is held
 * just after its exec instead, by ptrace, which lets go of it before its first instruction.
 */
#pragma once

#include "lib/base/buf.h"
#include "record/signals.h"

#include <sys/resource.h>

enum {
    STATUS_FAILED = 125, /* the recorder's own failure */
    STATUS_CANNOT_RUN,
    STATUS_NOT_FOUND,
};

struct launch {
    const char *path;
    char *const *words;
    bool output_to_stderr; /* the recording has standard output */
    bool hold_after_exec;
    int input_fd, output_fd; /* for standard input, and for both outputs; 0 leaves them alone */
    /* As the recorder found them. */
    sigset_t mask;
    struct rlimit descriptors;
};

struct child_hook {
    void (*call)(void *context);
    void *context;
};

/* Zeroed, there is none, and every call does nothing. */
struct child {
    pid_t pid;
    int release_fd; /* open while it is held before its exec */
    bool held, ended;
    bool loaded;            /* it is held after its exec */
    int status;             /* as a shell would give it */
    int signal;             /* that ended it, or 0 */
    const char *stopped_by; /* why the recorder sent it TERM, or NULL */
    struct rusage usage;
    struct child_hook before_wait; /* if set: once it has ended, while /proc still shows it */
};

/* Looks along PATH, as exec would. */
struct pt_error *child_find(const char *name, struct pt_buf *path);
/* The exit status for an error of child_find, child_load or child_release. */
int child_failure_status(const struct pt_error *error);
/* Whether the program is setuid or setgid, or has capabilities. */
bool child_gains_privileges(const char *path);

struct pt_error *child_start(struct child *child, const struct launch *launch);
/* After starting with `hold_after_exec`: returns once it is held there, or the exec has failed. */
struct pt_error *child_load(struct child *child, const struct launch *launch);
/* Returns once the exec has succeeded or failed. */
struct pt_error *child_release(struct child *child, const char *name);
/* Ends one that is still held. */
void child_cancel(struct child *child);

static inline bool child_running(const struct child *child)
{
    return child->pid && !child->ended;
}

/* Notes whether it has ended. Never blocks. */
void child_check(struct child *child);
/* Sends it TERM. `why` is a constant: the value of the fact `stopped_by`. */
void child_stop(struct child *child, const char *why);
/* Sends the signal on, unless the command has had it too. */
void child_pass_on(const struct child *child, const struct caught *caught);
