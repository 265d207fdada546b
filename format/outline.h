/*
 * Finds out when a file was recorded, without reading its counts. In a recording that takes the
 * times in the first block of snapshots, and the headers of the others.
 */
#pragma once

#include "lib/model/stream.h"

/* One segment. All is borrowed. */
struct pt_outline {
    const struct pt_schema *schema;
    uint64_t start_ns, end_ns; /* in its run; the same if it has no snapshots or samples */
    uint64_t intervals;
    bool rotated; /* record --rotate wrote it */
};

struct pt_outline_visitor {
    struct pt_error *(*visit)(void *context, const struct pt_outline *outline);
    void *context;
    bool start_only; /* stop at the file's first snapshot, which is then also the `end_ns` */
    /* Reads no snapshots, so a later segment of a run seems to start where it ends. */
    bool ends_only;
    const bool *enough; /* optional: once a visit has set it, there are no more */
};

/*
 * Visits each segment. A file that is missing or makes no sense is no error and no warning here,
 * because whoever reads it afterwards will say so. A pipe is an error: it can be read only once.
 */
struct pt_error *pt_outline_file(const char *path, enum pt_decimal_mark decimal_mark,
                                 const struct pt_outline_visitor *visitor);
