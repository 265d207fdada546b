/*
 * Runs the recorder as a child of `stat`, with a pipe for the recording. Requests to stop, such as
 * Ctrl-C, are the recorder's to act on: `stat` passes them on, and reads to the end.
 */
#pragma once

#include "lib/base/buf.h"

#include <sys/types.h>

/*
 * `words` are its arguments, each ending in a NUL. The recorder and the command get this process's
 * standard input, which the recording then replaces here. A process can start only one.
 */
struct pt_error *stat_recorder_start(const struct pt_buf *words, pid_t *pid);
/*
 * The same, but unless the recorder's file has privileges, the child runs this program's copy of
 * its code, which saves loading another program. It then keeps the descriptors that an exec would
 * close.
 */
struct pt_error *stat_recorder_start_quickly(const struct pt_buf *words, pid_t *pid);
/* Closes the pipe, and gives the exit status as a shell would. */
int stat_recorder_wait(pid_t pid);
