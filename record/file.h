/*
 * One output file of the recorder, from opening to closing. A new file is created without a name,
 * and published after its first write, when any earlier file becomes FILE.old. While recording, it
 * is synced every few seconds on another thread, and at the end it is repacked. A pipe or a device
 * is simply written to.
 */
#pragma once

#include "format/tape/tape.h"
#include "record/pending_file.h"
#include "record/worker.h"

enum file_mode {
    FILE_REPLACE, /* what is there becomes FILE.old */
    FILE_APPEND,
    FILE_NEW, /* publishing fails with EEXIST */
};

/* Zeroed but for a -1 in `open.fd` and `named_fd`, it is closed. */
struct file {
    struct pending_file open;
    struct pt_tape_filter filter; /* for repacking; the caller may set it */
    int named_fd;        /* opened through its name, so that /proc shows where it has moved */
    char name[PATH_MAX]; /* for messages: where the data is now */
    char path[PATH_MAX]; /* of a regular file, with links resolved; otherwise empty */
    enum file_mode mode;
    uint64_t start;   /* where this recording begins */
    uint8_t head[32]; /* its first `head_size` bytes, which hold a random id */
    size_t head_size;
    bool unpublished;      /* it is new, and has no name yet */
    bool redirected;       /* it is standard output, which leads to a file that has a name */
    bool changed_by_other; /* another program has changed its content */
    bool created, renamed_to_old, folder_synced;
    uint64_t opened_ns, synced_ns;
    struct worker syncer;
};

/* Whether the path is "-", or another name for what standard output leads to. */
bool file_is_stdout(const char *path);
/* Close it even after a failure. */
struct pt_error *file_open(struct file *file, const char *name, enum file_mode mode);
/* The same for a pipe that is open already. */
void file_adopt(struct file *file, int fd, const char *name);
/* Gives an unpublished file its name. With FILE_NEW that can be another in the same folder. */
struct pt_error *file_publish(struct file *file, const char *name);
void file_close(struct file *file);
/* Puts back what was there before the opening. */
void file_undo(struct file *file);

/* Call it after writing. Now and then it starts a sync, which it does not wait for. */
struct pt_error *file_written(struct file *file);
/* Syncs all but the briefest recording. Failing to repack loses nothing, so it is a warning. */
struct pt_error *file_finish(struct file *file, bool repack, const struct pt_log *log);
/* 0 unless it is a regular file. */
uint64_t file_size(const struct file *file);
