/* Follows each event and metric of each scope from frame to frame. */
#pragma once

#include "lib/base/buf.h"
#include "lib/model/frame.h"

/* One cell of a frame. */
struct track_row {
    uint32_t track; /* they count up from 0 in each run */
    bool is_new, is_metric;
    bool is_level;   /* its values do not add up over time */
    uint32_t repeat; /* only if `is_new`: how many earlier events have the same name */
    const char *name, *unit;
    const struct pt_cell *cell;
};

/* Zeroed, it has none. */
struct tracks {
    bool by_phase; /* each phase has tracks of its own */
    uint32_t run;
    struct pt_keys scopes, keys;
    struct pt_buf scratch;
};

typedef struct pt_error *track_visitor(void *context, const struct pt_frame *frame,
                                       const struct track_row *row);

void tracks_deinit(struct tracks *tracks);
/* Visits the frame's cells, but not those of events that the machine lacks. */
struct pt_error *tracks_visit(struct tracks *tracks, const struct pt_frame *frame,
                              track_visitor *visit, void *context);
