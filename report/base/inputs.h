/*
 * The files that a command reads, as one stream of records. Commands about counts replay them.
 * Only those that are about the records themselves, or about memory samples, read them directly.
 */
#pragma once

#include "lib/model/stream.h"

struct inputs {
    const char *const *paths; /* none: the default file */
    size_t count;
    struct pt_read_options reading;
    struct pt_health health; /* kept up to date while they are read */
};

typedef struct pt_error *inputs_reader(void *context, const struct pt_record *record);

/* Gives `take` every record, with the closing one. With NULL, they are only decoded. */
struct pt_error *inputs_read(struct inputs *files, inputs_reader *take, void *context);
/* The same for a sink. */
struct pt_error *inputs_put(struct inputs *files, struct pt_sink *sink);
/* Whether any can be read only once. Standard input from a file can be read again. */
bool inputs_have_pipe(const struct inputs *files);
/*
 * Lets the one file at `*paths` be read twice. If it is a pipe, a temporary copy of it becomes
 * standard input, and `*paths` then names that.
 */
struct pt_error *inputs_keep_pipe(const char *const **paths);
/* The same, with something to do while the pipe is empty. */
struct pt_error *inputs_keep_live_pipe(const char *const **paths, struct pt_pipe_wait wait);
