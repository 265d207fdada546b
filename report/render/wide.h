/*
 * --wide: a line for each window and scope, with a column for each event and metric. Columns are
 * added as frames bring new rows, and never move.
 */
#pragma once

#include "lib/base/arena.h"
#include "report/render/view.h"

struct wide_column {
    const char *name; /* unique: a repeat is NAME#2 */
    const char *unit;
    bool is_metric;
    int width;                  /* in text */
    const struct pt_cell *cell; /* of the latest frame, or NULL */
};

/* Zeroed, it has no columns. */
struct wide {
    PT_VEC(struct wide_column) columns;
    struct pt_keys ids, names;
    PT_VEC(uint32_t) repeats; /* for each of `names`: how many numbers have been tried after it */
    struct pt_arena arena;
    bool marks[PT_NOT_SUPPORTED]; /* in text: the statuses that have been shown */
};

void wide_deinit(struct wide *wide);
/* Keeps this name from the columns. */
struct pt_error *wide_reserve(struct wide *wide, const char *name);
/* Points the columns at the frame's cells, with new ones for the rows that `wants` accepts. */
struct pt_error *wide_take(struct wide *wide, const struct pt_frame *frame,
                           bool (*wants)(const struct pt_frame_row *row));

/* Text. Makes room for the latest frame's cells; true if the titles have to be written again. */
bool wide_measure(struct wide *wide);
/* The lines of titles: one of names, and one of units if any column has one. */
int wide_title_lines(const struct wide *wide);
void wide_add_titles(const struct wide *wide, struct out *out, bool units);
void wide_add_cells(struct wide *wide, struct out *out);
/* Explains the marks that the cells have had. */
void wide_add_legend(const struct wide *wide, struct out *out);
