/*
 * Reads small files of procfs and sysfs again and again. Opening one costs more than reading it, so
 * the descriptors stay open, but only up to a number that the caller sets. Past that, a file is
 * opened for each reading.
 */
#pragma once

#include "lib/base/buf.h"

/* Set `room`, and zero the rest. */
struct pt_kept_files {
    size_t room;        /* how many more descriptors may stay open */
    struct pt_buf text; /* of the file that was read last, with a NUL */
};

/* Zeroed, it is closed. */
struct pt_kept_file {
    bool open;
    int fd;
};

/* The path is a printf format, used only if the file is closed. 0, or -errno and it is closed. */
int pt_kept_read(struct pt_kept_files *files, struct pt_kept_file *file, const char *path_format,
                 ...) PT_PRINTF(3);
void pt_kept_close(struct pt_kept_files *files, struct pt_kept_file *file);
