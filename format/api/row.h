/* A report's row, copied out of its frame for the public reader. */
#pragma once

#include "lib/include/perftape/read.h"
#include "lib/model/frame.h"

struct pt_row {
    struct pt_cell cell;
    const char *name, *unit, *scope, *phase, *case_name;
    uint32_t run;
    bool metric, has_time;
    uint64_t start_ns, end_ns;
};
