/* Writing files whole or not at all. */
#pragma once

#include "lib/base/error.h"

#include <sys/types.h>

/* Goes on after a signal or a short write. `name` is for the message. */
struct pt_error *pt_write_all(int fd, const void *bytes, size_t size, const char *name);

/* A regular file is written beside its path and renamed. "-", a pipe or a device is just written.
 */
struct pt_output {
    int fd;
    const char *name; /* for messages */
    char *target, *temporary;
};

/* `path` is borrowed; the umask applies to `mode`. Deinit even after a failure. */
struct pt_error *pt_output_init(struct pt_output *output, const char *path, mode_t mode);
/* Syncs the file and puts it in place. */
struct pt_error *pt_output_commit(struct pt_output *output);
/* Removes the file unless it was committed. */
void pt_output_deinit(struct pt_output *output);

/* For telling recordings and temporary files apart; not for secrets. Never 0. */
uint64_t pt_random_id(void);
