/*
 * On a CPU with several types of core, an event is counted once for each: cpu_core/cycles/ and
 * cpu_atom/cycles/. How the work is split between those is up to the scheduler, so each such event
 * also gets a total under its plain name. This finds the parts that make a total, and adds them up.
 */
#pragma once

#include "lib/base/buf.h"
#include "lib/model/event_name.h"
#include "lib/model/frame.h"

/* Events are known by their indexes in a frame. */
struct pt_core_total {
    uint32_t event; /* PT_NONE until it has all its parts, or if the input has it already */
    uint32_t parts[PT_MOST_CORE_TYPES]; /* for each type; PT_NONE where there is none */
    bool given;
};

/* Those of one run. Zeroed, it has none. */
struct pt_core_totals {
    struct pt_keys types, keys;
    PT_VEC(struct pt_core_total) list; /* for each of `keys` */
    struct pt_buf name, key;
};

void pt_core_totals_deinit(struct pt_core_totals *totals);
/* Give it all the events that a schema has gained, before any of them is added as a part. */
struct pt_error *pt_core_totals_survey(struct pt_core_totals *totals, const struct pt_event *events,
                                       size_t count);
/*
 * If `events[index]` is the last part that a total needed, this points `total` at that, and
 * describes it in `event`; both last until the next call. The caller then sets its `event`.
 */
struct pt_error *pt_core_totals_add_part(struct pt_core_totals *totals,
                                         const struct pt_event *events, uint32_t index,
                                         struct pt_core_total **total, struct pt_event *event);
/* Fills in the totals' cells, from those of the parts that existed in the frame's scope. */
void pt_core_totals_fill(const struct pt_core_totals *totals, const struct pt_event *events,
                         struct pt_cell *cells);
