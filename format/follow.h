/*
 * Follows a recording that is still being written, as tail -f does. At the end of a file, it
 * decides whether to wait for more or to give up because the recorder has gone, which the
 * recorder's lock on the file shows. In a rotated set, it then finds the next file.
 */
#pragma once

#include "format/rotated.h"
#include "lib/base/input.h"
#include "lib/model/stream.h"

/* Set `options`, which must have a `wait`, and zero the rest. */
struct pt_follower {
    const struct pt_read_options *options;
    struct pt_path path;    /* of the file being followed, or last looked for */
    struct pt_input *input; /* that file */
    bool had_writer;        /* a recorder was seen to hold it, or the one before */
    bool last_look;         /* nobody writes it any more */
    bool given_up;          /* and it has been read to its end */
    bool stopped;           /* by the caller's `wait`, or because the file was truncated */
    uint64_t run_id;        /* of the last segment */
    uint32_t part;
};

/* If `name` is what a rotating recorder was given, sets `first` to its oldest file; else to "". */
void pt_follow_find_set(const char *name, struct pt_path *first);
/* Makes the input wait at its end. Call it even for a file that could not be opened. */
void pt_follow_file(struct pt_follower *follower, const char *path, struct pt_input *input);
/* Call it when that file is over. Waits for the next of its set; "" means that there is none. */
struct pt_error *pt_follow_next(struct pt_follower *follower, struct pt_path *next);
/* Call it as each segment begins. It warns if the run's files before this one were missed. */
void pt_follow_segment(struct pt_follower *follower, const struct pt_schema *schema,
                       const char *name);
