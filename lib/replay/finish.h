/*
 * The last step for every frame: add its metrics, and hide the events that were not asked for.
 *
 * Metrics are compiled for the catalog's events. When most of those are of earlier runs, only the
 * current run's are used, with any that the user's formulas name, so that a run costs no more for
 * coming late.
 */
#pragma once

#include "lib/base/vec.h"
#include "lib/model/frame.h"
#include "lib/replay/catalog.h"

struct pt_finisher {
    const struct pt_catalog *catalog;
    struct pt_metrics *metrics;
    uint64_t bound; /* the catalog's revision, plus 1; 0 makes it compile again */
    bool all_runs;  /* frames are now over several runs; set `bound` to 0 with it */

    PT_VEC(uint32_t) used; /* the events that frames can have, by rising number */
    PT_VEC(bool) named;    /* for each of those: --metric or -M names it */
    PT_VEC(struct pt_event) used_events;
    PT_VEC(struct pt_cell) used_cells;
    PT_VEC(struct pt_metric) list;
    PT_VEC(struct pt_cell) event_cells, metric_cells;
};

void pt_finisher_deinit(struct pt_finisher *finisher);
/* Gives the frame the catalog's events, with absent cells for the caller to fill in. */
struct pt_error *pt_finisher_prepare(struct pt_finisher *finisher, struct pt_frame *frame);
void pt_finisher_evaluate(struct pt_finisher *finisher, const struct pt_frame *frame);
/* Makes the cells that were not asked for absent. False if none is left. */
bool pt_finisher_keep_shown(struct pt_finisher *finisher, const struct pt_frame *frame);
