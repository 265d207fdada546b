#include "lib/replay/finish.h"

void pt_finisher_deinit(struct pt_finisher *finisher)
{
    pt_metrics_destroy(finisher->metrics);
    pt_vec_deinit(&finisher->event_cells);
    pt_vec_deinit(&finisher->metric_cells);
}

struct pt_error *pt_finisher_prepare(struct pt_finisher *finisher, struct pt_frame *frame)
{
    const struct pt_catalog *catalog = finisher->catalog;
    if (finisher->bound != catalog->revision + 1) {
        PT_TRY(pt_metrics_bind(finisher->metrics, frame->schema, catalog->events.at,
                               catalog->events.len, &finisher->list, &finisher->count));
        PT_TRY(pt_vec_resize(&finisher->metric_cells, finisher->count));
        PT_TRY(pt_vec_resize(&finisher->event_cells, catalog->events.len));
        finisher->bound = catalog->revision + 1;
    }
    PT_EACH (cell, &finisher->event_cells)
        cell->present = false;
    frame->events = catalog->events.at;
    frame->event_count = catalog->events.len;
    frame->event_cells = finisher->event_cells.at;
    frame->metrics = finisher->list;
    frame->metric_count = finisher->count;
    frame->metric_cells = finisher->metric_cells.at;
    return NULL;
}

void pt_finisher_evaluate(struct pt_finisher *finisher, const struct pt_frame *frame)
{
    pt_metrics_evaluate(finisher->metrics, frame, finisher->metric_cells.at);
}

struct pt_error *pt_finisher_send(struct pt_finisher *finisher, const struct pt_frame *frame,
                                  const struct pt_frame_sink *sink)
{
    bool any = false;
    for (size_t i = 0; i < frame->event_count; i++) {
        finisher->event_cells.at[i].present &= finisher->catalog->listings.at[i].shown;
        any |= finisher->event_cells.at[i].present;
    }
    for (size_t i = 0; i < frame->metric_count; i++) {
        uint32_t event = frame->metrics[i].event;
        finisher->metric_cells.at[i].present &=
            event == PT_NONE || finisher->catalog->listings.at[event].shown;
        any |= finisher->metric_cells.at[i].present;
    }
    return any ? sink->put(sink->context, frame) : NULL;
}
