#include "lib/replay/finish.h"

enum {
    FEW_EARLIER_EVENTS = 64 /* so few cost less to keep than to compile without */
};

void pt_finisher_deinit(struct pt_finisher *finisher)
{
    pt_metrics_destroy(finisher->metrics);
    pt_vec_deinit(&finisher->used);
    pt_vec_deinit(&finisher->used_events);
    pt_vec_deinit(&finisher->used_cells);
    pt_vec_deinit(&finisher->list);
    pt_vec_deinit(&finisher->event_cells);
    pt_vec_deinit(&finisher->metric_cells);
}

static int by_number(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

static struct pt_error *choose_events(struct pt_finisher *finisher)
{
    const struct pt_catalog *catalog = finisher->catalog;
    const struct pt_metric_request *asked = &catalog->query->metrics;
    /* A formula that names an earlier run's event must not become an error. */
    bool all = finisher->all_runs || asked->formulas.len ||
               catalog->events.len <= catalog->of_run.len + FEW_EARLIER_EVENTS;
    size_t count = all ? catalog->events.len : catalog->of_run.len;
    finisher->used.len = finisher->used_events.len = finisher->used_cells.len = 0;
    for (uint32_t i = 0; i < count; i++)
        PT_TRY(pt_vec_push(&finisher->used, all ? i : catalog->of_run.at[i]));
    if (!all && count)
        qsort(finisher->used.at, count, sizeof *finisher->used.at, by_number);
    PT_EACH (event, &finisher->used)
        PT_TRY(pt_vec_push(&finisher->used_events, catalog->events.at[*event]));
    return pt_vec_resize(&finisher->used_cells, all ? 0 : count);
}

static struct pt_error *bind(struct pt_finisher *finisher, const struct pt_schema *schema)
{
    const struct pt_metric *list;
    size_t count;
    PT_TRY(choose_events(finisher));
    PT_TRY(pt_metrics_bind(finisher->metrics, schema, finisher->used_events.at,
                           finisher->used_events.len, &list, &count));
    finisher->list.len = 0;
    for (size_t i = 0; i < count; i++) {
        struct pt_metric metric = list[i];
        if (metric.event != PT_NONE)
            metric.event = finisher->used.at[metric.event];
        PT_TRY(pt_vec_push(&finisher->list, metric));
    }
    PT_TRY(pt_vec_resize(&finisher->metric_cells, count));
    PT_TRY(pt_vec_resize(&finisher->event_cells, finisher->catalog->events.len));
    finisher->bound = finisher->catalog->revision + 1;
    return NULL;
}

struct pt_error *pt_finisher_prepare(struct pt_finisher *finisher, struct pt_frame *frame)
{
    const struct pt_catalog *catalog = finisher->catalog;
    PT_EACH (event, &finisher->used)
        finisher->event_cells.at[*event].present = false;
    if (finisher->bound != catalog->revision + 1)
        PT_TRY(bind(finisher, frame->schema));
    frame->events = catalog->events.at;
    frame->event_count = catalog->events.len;
    frame->event_cells = finisher->event_cells.at;
    frame->used_events.at = finisher->used.at;
    frame->used_events.len = finisher->used.len;
    frame->metrics = finisher->list.at;
    frame->metric_count = finisher->list.len;
    frame->metric_cells = finisher->metric_cells.at;
    return NULL;
}

void pt_finisher_evaluate(struct pt_finisher *finisher, const struct pt_frame *frame)
{
    if (finisher->used.len == frame->event_count) {
        pt_metrics_evaluate(finisher->metrics, frame, finisher->metric_cells.at);
        return;
    }
    struct pt_frame narrowed = *frame;
    for (size_t i = 0; i < finisher->used.len; i++)
        finisher->used_cells.at[i] = frame->event_cells[finisher->used.at[i]];
    narrowed.events = finisher->used_events.at;
    narrowed.event_cells = finisher->used_cells.at;
    narrowed.event_count = finisher->used.len;
    pt_metrics_evaluate(finisher->metrics, &narrowed, finisher->metric_cells.at);
}

struct pt_error *pt_finisher_send(struct pt_finisher *finisher, const struct pt_frame *frame,
                                  const struct pt_frame_sink *sink)
{
    bool any = false;
    PT_EACH (event, &finisher->used) {
        finisher->event_cells.at[*event].present &= finisher->catalog->listings.at[*event].shown;
        any |= finisher->event_cells.at[*event].present;
    }
    for (size_t i = 0; i < frame->metric_count; i++) {
        uint32_t event = frame->metrics[i].event;
        finisher->metric_cells.at[i].present &=
            event == PT_NONE || finisher->catalog->listings.at[event].shown;
        any |= finisher->metric_cells.at[i].present;
    }
    return any ? sink->put(sink->context, frame) : NULL;
}
