/* A report's rows, copied out of their frames for the public reader. Text is never NULL. */
#pragma once

#include "lib/include/perftape/read.h"
#include "lib/model/frame.h"

/* What the rows of one frame have in common. */
struct pt_row_shared {
    const char *scope, *phase, *case_name, *host;
    struct pt_place place;
    uint32_t run;
    bool has_time;
    uint64_t epoch_ns, start_ns, end_ns;
};

struct pt_row {
    struct pt_cell cell;
    const char *name, *unit;
    const struct pt_row_shared *shared;
    unsigned traits;
    bool metric;
};

/* Zeroed, it is empty. */
struct pt_row_list {
    PT_VEC(struct pt_row) list;
    struct pt_keys text;
    struct pt_arena arena;
};

/* The `put` of a frame sink. */
struct pt_error *pt_row_list_add_frame(void *rows, const struct pt_frame *frame);
void pt_row_list_clear(struct pt_row_list *rows);
void pt_row_list_deinit(struct pt_row_list *rows);
