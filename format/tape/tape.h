/*
 * Reads and writes recordings (.ptape files). The writer is a sink of records and the reader is a
 * source of them (lib/model/stream.h). This folder is the container: blocks, checksums, their
 * order, and recovery from damage. The payloads inside the blocks are coded by format/codec. A file
 * is only ever appended to, so it can be read while it grows, or after its writer was killed.
 */
#pragma once

#include "lib/base/input.h"
#include "lib/model/stream.h"

/* Recordings hold command lines and addresses. */
#define PT_TAPE_MODE 0600

/*
 * A sink that appends one whole recording to `fd`, which stays the caller's, as does `name`.
 * Recordings can follow one another in a file. A `live` one spends less time on compression,
 * because it is flushed often and repacked in the end.
 */
struct pt_error *pt_tape_writer_create(int fd, const char *name, bool live, struct pt_sink **sink);
/* For a recording that is read once and not kept: its blocks do not go through zstd. */
void pt_tape_skip_zstd(struct pt_sink *writer);
/* Writes all that has been put. The schema of the open segment must still be in its place. */
struct pt_error *pt_tape_flush(struct pt_sink *writer);
/* Whether flushing has cut the recording into enough small blocks for repacking to pay. */
bool pt_tape_fragmented(const struct pt_sink *writer);

/* May change a record on its way. Zeroed, it changes nothing. */
struct pt_tape_filter {
    struct pt_error *(*apply)(void *context, struct pt_record *record);
    void *context;
};

/* Copies the file `from` to `to`, with the finished recording at `offset` in long blocks. */
struct pt_error *pt_tape_repack(int from, uint64_t offset, int to, const char *name,
                                struct pt_tape_filter filter);

/* With `search`, a recording whose first blocks are destroyed counts too. */
struct pt_error *pt_tape_sniff(struct pt_input *input, bool search, bool *found);
/* `input` and `options` are borrowed. */
struct pt_error *pt_tape_reader_create(struct pt_input *input,
                                       const struct pt_read_options *options,
                                       struct pt_source **source);
