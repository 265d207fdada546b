/*
 * What to make of the memory samples: which of them count, how they are split into windows and
 * scopes, and which cache lines are kept.
 */
#pragma once

#include "lib/replay/c2c.h"
#include "lib/replay/query.h"

enum {
    C2C_USUAL_LINE_SIZE = 64
};

/* All is borrowed. */
struct c2c_query {
    const struct pt_query *rows; /* its times, windows, CPUs, scope and `per_run` */
    uint32_t line_size;          /* a power of two */
    enum pt_c2c_field rank;
    bool all;            /* lines without contention too */
    bool totals_only;    /* no lines */
    uint64_t most_lines; /* in each window; 0 for no limit */
    bool sources;        /* look for source lines */
    pt_strings binaries; /* more files to look for them in */
};
