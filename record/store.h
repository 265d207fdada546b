/*
 * Writes the recorder's records to the output: one file, or with --rotate a series of them. Records
 * pass through the redactor, if --redact was given, and the tape writer. After a rotation, the
 * previous file is repacked and old ones are removed on another thread. Only one thread at a time
 * may use a store.
 */
#pragma once

#include "format/redact/redact.h"
#include "lib/model/stream.h"

#define STORE_STAT_PIPE "the pipe to perftape stat"

struct store_request {
    const char *path;
    int fd; /* if it is not 0, the store takes this pipe over, and `path` only describes it */
    bool append;
    struct pt_redact_request redact;
    uint64_t rotate_ns; /* or 0 */
    uint64_t keep;      /* 0 for all */
};

struct store;

/* Opens the first file. `request` and `log` are borrowed; any thread may warn. */
struct pt_error *store_create(const struct store_request *request, const struct pt_log *log,
                              struct store **store);
/* Accepts NULL. If no snapshot was written, the output path is restored to what it was. */
void store_destroy(struct store *store);

/* With rotation, a segment that begins after a PT_RECORD_NONE goes to the next file. */
struct pt_error *store_put(struct store *store, const struct pt_record *record);
/* Writes what has been put. */
struct pt_error *store_flush(struct store *store);
/* Ends the file, syncs and repacks it, unless a segment is open or a write has failed. */
struct pt_error *store_finish(struct store *store);

/* Whether the next batch could take for ever to write, as to a pipe or a device. */
bool store_may_block(const struct store *store);
/* Whether another program reads it as it is written. Any thread may ask. */
bool store_is_pipe(const struct store *store);
/* Where the newest file is: not where it was opened, if that was taken away. */
const char *store_name(const struct store *store);
/* The newest file's size when it was last written; 0 for a pipe. Any thread may ask. */
uint64_t store_bytes(const struct store *store);
