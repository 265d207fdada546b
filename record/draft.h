/*
 * A new recording file that gets its name only once it is worth reading, and never takes the name
 * of somebody else's file. It is locked, and private to its owner, from the start.
 */
#pragma once

#include "lib/base/error.h"

#include <limits.h>

struct draft {
    int fd;
    char temporary[PATH_MAX]; /* its hidden name, while it needs one; otherwise empty */
};

/* These return -1 and set errno on failure. `path` is the name that it is meant to get. */
int draft_create(struct draft *draft, const char *path);
/* Fails with EEXIST if the name is taken. */
int draft_publish(struct draft *draft, const char *path);
/* Takes the place of the file that `old_fd` has open. ESTALE means that it is not at `path`. */
int draft_replace(struct draft *draft, const char *path, int old_fd);
/* A draft that got no name is gone after this. Accepts one whose `fd` is -1. */
void draft_close(struct draft *draft);

/* Renames, but fails with EEXIST if `to` is taken. */
int rename_to_free_name(const char *from, const char *to);

struct fd_path {
    char text[32];
};

/* The link in /proc that leads to an open file. */
struct fd_path fd_path(int fd);
