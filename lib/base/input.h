/*
 * Buffered reading from a file, a pipe or memory. A reader peeks to make some bytes available at
 * `at`, parses them in place, and skips what it has used. Because peeking consumes nothing, a
 * format can be recognised even in a pipe. Optional callbacks let an input wait for a file that is
 * still growing.
 */
#pragma once

#include "lib/base/buf.h"

#include <sys/stat.h>

/* Lets a program do something other than block while a pipe is empty. */
struct pt_pipe_wait {
    /* Called before each read. Returns when `fd` can be read, or with `*more` false to end it. */
    struct pt_error *(*call)(void *context, int fd, bool *more);
    void *context;
};

static inline bool pt_is_pipe(mode_t mode)
{
    return S_ISFIFO(mode) || S_ISSOCK(mode);
}

/* "-" counts as one. */
bool pt_path_is_pipe(const char *path);

struct pt_input {
    const char *name;  /* for messages */
    const uint8_t *at; /* `ready` bytes; moved by the next peek, skip or seek */
    size_t ready;
    uint64_t offset; /* of `at` in the input */
    uint64_t size;   /* when opened; 0 for a pipe */
    bool seekable;
    /* If set, it is called at the end of a file, and returns true to look for more. */
    bool (*wait)(void *context);
    void *wait_context;
    struct pt_pipe_wait pipe_wait; /* optional */

    int fd;
    uint64_t origin;
    uint8_t *buffer;
    size_t capacity;
};

/* "-" is standard input. `path` is borrowed. Deinit even after a failure. */
struct pt_error *pt_input_init(struct pt_input *input, const char *path);
/* The same for an open regular file, from its start. `fd` stays the caller's, and is not moved. */
struct pt_error *pt_input_init_file(struct pt_input *input, int fd, const char *name);
/* `bytes` are borrowed. */
void pt_input_init_memory(struct pt_input *input, const void *bytes, size_t size);
void pt_input_deinit(struct pt_input *input);

/* Makes `want` bytes ready, or all that is left. Memory grows only as bytes really arrive. */
struct pt_error *pt_input_peek(struct pt_input *input, size_t want);
/* Reads bytes of a seekable input from anywhere, in any thread. 0, or an errno. */
int pt_input_read_at(const struct pt_input *input, uint64_t offset, void *bytes, size_t size);
/* For a file: takes a buffer that has the next `size` bytes, and leaves its old one there. */
void pt_input_trade_buffer(struct pt_input *input, struct pt_buf *buffer, size_t size);
/* Moves on by `size` bytes, or to the end: `offset` tells which. */
struct pt_error *pt_input_skip(struct pt_input *input, uint64_t size);
/* Only if `seekable`. */
struct pt_error *pt_input_seek(struct pt_input *input, uint64_t offset);
/* Copies the rest of a pipe to an unnamed temporary file, which can seek from `offset` on. */
struct pt_error *pt_input_spool(struct pt_input *input);
