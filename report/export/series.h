/*
 * The series of an export: one for each row of each run, or of each phase too. Other programs tell
 * series apart only by their names, so this also says what a name needs to be unique.
 */
#pragma once

#include "lib/model/namesakes.h"
#include "lib/model/row_id.h"

struct export_series {
    uint32_t number; /* they count up from 0 */
    bool is_new;
    const char *label; /* of the scope; another than the frame's if a thread has a namesake */
    uint32_t repeat; /* if it is new: how many earlier series of its scope have its name and unit */
};

/* Zeroed but for `by_phase`, it has none. */
struct export_index {
    bool by_phase;
    struct pt_keys series, phases, names;
    PT_VEC(uint32_t) repeats; /* for each of `names` */
    struct pt_namesakes namesakes;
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
