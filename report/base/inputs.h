/* Reading files into any sink. */
#pragma once

#include "lib/model/stream.h"

struct inputs {
    const char *const *paths; /* none: the default file */
    size_t count;
    struct pt_read_options reading;
    struct pt_health health; /* set by reading them */
};

/* Puts every record, and sets the files' health. `reading` is theirs, with the caller's hints. */
struct pt_error *inputs_read(struct inputs *files, const struct pt_read_options *reading,
                             struct pt_sink *sink);
