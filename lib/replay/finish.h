/* The last step for every frame: add its metrics, hide the events that were not asked for. */
#pragma once

#include "lib/base/vec.h"
#include "lib/model/frame.h"
#include "lib/replay/catalog.h"

struct pt_finisher {
    const struct pt_catalog *catalog;
    struct pt_metrics *metrics;
    uint64_t bound; /* the catalog's revision, plus 1 */
    const struct pt_metric *list;
    size_t count;
    PT_VEC(struct pt_cell) event_cells, metric_cells;
};

void pt_finisher_deinit(struct pt_finisher *finisher);
/* Gives the frame the catalog's events, with absent cells for the caller to fill in. */
struct pt_error *pt_finisher_prepare(struct pt_finisher *finisher, struct pt_frame *frame);
void pt_finisher_evaluate(struct pt_finisher *finisher, const struct pt_frame *frame);
/* A frame with no rows is dropped. */
struct pt_error *pt_finisher_send(struct pt_finisher *finisher, const struct pt_frame *frame,
                                  const struct pt_frame_sink *sink);
