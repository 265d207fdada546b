/*
 * Takes samples time by time, and gives them back series by series. What does not fit a fixed
 * amount of memory waits in a temporary file.
 */
#pragma once

#include "lib/base/vec.h"
#include "report/base/value.h"

#include <stdio.h>

struct sample {
    uint64_t time_ns;
    struct value value; /* a number */
};

struct sorter_series {
    uint32_t first, last;             /* in `held`, plus 1; or 0 */
    uint64_t first_chunk, last_chunk; /* offsets in the file, plus 1; or 0 */
};

struct sorter_item {
    struct sample sample;
    uint32_t next; /* of its series, plus 1; or 0 */
};

/* Zeroed, it is empty. */
struct sorter {
    PT_VEC(struct sorter_series) series;
    PT_VEC(struct sorter_item) held;
    PT_VEC(struct sample) chunk;
    FILE *file;
    uint64_t size;
};

typedef struct pt_error *sorter_visitor(void *context, const struct sample *sample);

void sorter_deinit(struct sorter *sorter);
struct pt_error *sorter_add(struct sorter *sorter, uint32_t series, struct sample sample);
/* In the order in which they were added. */
struct pt_error *sorter_visit(struct sorter *sorter, uint32_t series, sorter_visitor *visit,
                              void *context);
