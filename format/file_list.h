/*
 * The files that a list of paths stands for. A folder stands for the recordings in it, oldest
 * first, and the name that a rotating recorder was given for its files. The names of rotated files
 * say when each begins, so those that a range of the wall clock does not need can be left out
 * without being opened.
 */
#pragma once

#include "lib/base/arena.h"
#include "lib/model/range.h"
#include "lib/model/stream.h"

struct pt_file_list {
    pt_strings paths;
    bool listed; /* some were found in a folder, and may be gone by the time they are opened */
    struct pt_arena arena;
};

/* The paths are borrowed; none means the default file. Deinit even after a failure. */
struct pt_error *pt_file_list_init(struct pt_file_list *list, const char *const *paths,
                                   size_t count);
void pt_file_list_deinit(struct pt_file_list *list);

/* Drops the rotated files outside a range of the wall clock, but keeps one of each set. */
struct pt_error *pt_file_list_narrow(struct pt_file_list *list, struct pt_range range);

struct pt_recorded_time {
    struct pt_range range; /* on the wall clock; it ends at 0 if no file says when it was made */
    bool rotated;          /* record --rotate wrote some of it */
};

/* From the first snapshot to the last. Of a rotated set, it opens only the last file. */
struct pt_error *pt_file_list_time(const struct pt_file_list *list,
                                   enum pt_decimal_mark decimal_mark,
                                   struct pt_recorded_time *time);
