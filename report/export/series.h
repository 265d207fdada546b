/*
 * The series of an export: one for each row of each run, or of each phase too. Other programs tell
 * series apart only by their names, so this also says what a name needs to be unique.
 */
#pragma once

#include "lib/model/row_id.h"

struct export_series {
    uint32_t number; /* they count up from 0 */
    bool is_new;
    /* Only if it is new: */
    uint32_t repeat; /* how many earlier series of its scope have this name and unit */
    bool reused_tid; /* an earlier thread of the run had this thread's name and id */
};

/* Zeroed but for `by_phase`, it has none. */
struct export_index {
    bool by_phase;
    struct pt_keys series, phases, names;
    PT_VEC(uint64_t) of_name; /* for a series' name, its repeats; for a scope's, its first birth */
    struct pt_buf key;
};

typedef struct pt_error *export_visitor(void *context, const struct pt_frame *frame,
                                        const struct pt_frame_row *row,
                                        const struct export_series *series);

/* Leaves it empty. */
void export_index_deinit(struct export_index *index);
/* Visits the frame's rows, but not those of events that the machine lacks. */
struct pt_error *export_index_visit(struct export_index *index, const struct pt_frame *frame,
                                    export_visitor *visit, void *context);
