/*
 * Writes files so that they appear whole or not at all: the content goes to a hidden temporary
 * file, which is renamed once it is complete. Every writer holds an flock on its file, by which
 * other processes can tell a file in progress from an abandoned one.
 */
#pragma once

#include "lib/base/error.h"

#include <limits.h>
#include <sys/types.h>

/* Goes on after a signal or a short write. `name` is for the message. */
struct pt_error *pt_write_all(int fd, const void *bytes, size_t size, const char *name);

/* A regular file is written beside its path and renamed; "-", a pipe or a device directly. */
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

/* A new name beside `target`. It is hidden, so that a glob for the real files does not find it. */
void pt_temporary_name(const char *target, char temporary[PATH_MAX]);
/* The reverse. Returns false if `path` is no such name. */
bool pt_temporary_target(const char *path, char target[PATH_MAX]);

/* Recorders hold an exclusive flock on the files that they are writing, as does a pt_output. */
bool pt_has_writer(int fd);
/* False too if the file cannot be opened. */
bool pt_path_has_writer(const char *path);

/* Takes away the access of all but the owner. Devices and pipes are left alone. */
struct pt_error *pt_make_private(int fd, const char *name);

/* For telling recordings and temporary files apart; not for secrets. Never 0. */
uint64_t pt_random_id(void);
