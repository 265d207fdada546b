/*
 * A new output file that gets its name only once it is worth reading, and never takes the name of
 * somebody else's file. Until then it has no name at all (O_TMPFILE), or a hidden one on file
 * systems that cannot do that. It is locked, and private to its owner, from the start.
 */
#pragma once

#include "lib/base/error.h"

#include <limits.h>

struct pending_file {
    int fd;
    char temporary[PATH_MAX]; /* its hidden name, while it needs one; otherwise empty */
};

/* These return -1 and set errno on failure. `path` is the name that it is meant to get. */
int pending_file_create(struct pending_file *file, const char *path);
/* Fails with EEXIST if the name is taken. */
int pending_file_publish(struct pending_file *file, const char *path);
/* Takes the place of the file that `old_fd` has open. ESTALE means that it is not at `path`. */
int pending_file_replace(struct pending_file *file, const char *path, int old_fd);
/* A file that got no name is gone after this. Accepts one whose `fd` is -1. */
void pending_file_close(struct pending_file *file);

/* Renames, but fails with EEXIST if `to` is taken. */
int rename_to_free_name(const char *from, const char *to);

struct fd_path {
    char text[32];
};

/* The link in /proc that leads to an open file. */
struct fd_path fd_path(int fd);
