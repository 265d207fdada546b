/* One output file: making way for it, getting it onto the disk, and repacking it. */
#pragma once

#include "lib/base/error.h"
#include "record/worker.h"

#include <limits.h>

enum file_mode {
    FILE_REPLACE, /* what is there becomes FILE.old */
    FILE_APPEND,
    FILE_NEW, /* fails with EEXIST */
};

struct file {
    int fd;
    const char *name;    /* for messages */
    char path[PATH_MAX]; /* of a regular file, with links resolved; otherwise empty */
    uint64_t start;      /* where this recording begins */
    bool created, displaced, listed;
    uint64_t opened_ns, synced_ns;
    struct worker syncer;
};

/* Whether the path is "-", or another name for what standard output leads to. */
bool file_is_stdout(const char *path);
/* `name` is borrowed. Close it even after a failure. */
struct pt_error *file_open(struct file *file, const char *name, enum file_mode mode);
void file_close(struct file *file);
/* Puts back what was there before the opening. */
void file_undo(struct file *file);

/* Call it after writing. Now and then it starts a sync, which it does not wait for. */
struct pt_error *file_written(struct file *file);
/* Syncs all but the briefest recording. Failing to repack loses nothing, so it is a warning. */
struct pt_error *file_finish(struct file *file, bool repack, const struct pt_log *log);
/* 0 unless it is a regular file. */
uint64_t file_size(const struct file *file);
