#include "lib/replay/frame_rows.h"

void pt_frame_rows_deinit(struct pt_frame_rows *rows)
{
    pt_vec_deinit(&rows->list);
    pt_vec_deinit(&rows->events);
    pt_vec_deinit(&rows->of_event);
}

/* The catalog has one copy of each string. */
static bool is_same(const struct pt_event *a, const struct pt_event *b)
{
    return a->name == b->name && a->unit == b->unit && a->flags == b->flags;
}

static struct pt_error *list_events(struct pt_frame_rows *rows, const struct pt_frame *frame,
                                    const struct pt_catalog *catalog, bool all_runs)
{
    size_t known = rows->events.len, count = 0;
    bool same = true;
    PT_TRY(pt_vec_reserve(&rows->events, frame->used_events.len));
    PT_TRY(pt_vec_resize(&rows->of_event, frame->event_count));
    PT_EACH (used, &frame->used_events) {
        uint32_t i = *used;
        const struct pt_listing *listing = &catalog->listings.at[i];
        const struct pt_event *event = &frame->events[i];
        rows->of_event.at[i] = PT_NONE;
        if (!listing->shown || !(all_runs || listing->in_run))
            continue;
        same = same && count < known && is_same(event, &rows->events.at[count]);
        uint32_t id = same ? rows->list.at[count].id : 0;
        rows->list.at[count] = (struct pt_frame_row){event->name, event->unit,
                                                     &frame->event_cells[i], event, .id = id};
        rows->events.at[count] = *event;
        rows->of_event.at[i] = (uint32_t)count++;
    }
    rows->list.len = rows->events.len = count;
    /* Most runs have the events of the one before, and taking names apart is slow. */
    return same && count == known
               ? NULL
               : pt_row_ids_events(frame->ids, rows->events.at, count, rows->list.at);
}

struct pt_error *pt_frame_rows_list(struct pt_frame_rows *rows, const struct pt_frame *frame,
                                    const struct pt_catalog *catalog, bool all_runs)
{
    PT_TRY(pt_vec_reserve(&rows->list, frame->used_events.len + frame->metric_count));
    PT_TRY(list_events(rows, frame, catalog, all_runs));
    struct pt_frame_row *metrics = rows->list.at + rows->list.len;
    rows->list.len += frame->metric_count;
    for (size_t i = frame->metric_count; i--;) {
        const struct pt_metric *metric = &frame->metrics[i];
        metrics[i] = (struct pt_frame_row){metric->name, metric->unit, &frame->metric_cells[i],
                                           .metric = metric};
        if (metric->event >= frame->event_count || rows->of_event.at[metric->event] == PT_NONE)
            continue;
        struct pt_frame_row *event = &rows->list.at[rows->of_event.at[metric->event]];
        metrics[i].beside = event;
        metrics[i].next_metric = event->next_metric;
        event->next_metric = &metrics[i];
    }
    return pt_row_ids_metrics(frame->ids, frame->metric_count, metrics);
}
