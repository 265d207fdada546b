/*
 * Where `stat` prints. Unlike the other commands' files, and like perf's, the file of -o is written
 * in place, so that it can be watched while it grows.
 */
#pragma once

#include "report/render/out.h"

/* Each is as it was typed, or NULL. */
struct stat_destination {
    const char *path, *fd;
    bool append;
    const char *save; /* the recording, which must be another file */
};

/* As out_init. The command does not inherit the descriptor. */
struct pt_error *stat_output_init(struct out *out, const struct stat_destination *destination);
