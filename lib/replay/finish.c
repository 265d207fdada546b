#include "lib/replay/finish.h"

enum {
    FEW_EARLIER_EVENTS = 64 /* so few cost less to keep than to compile without */
};

void pt_finisher_deinit(struct pt_finisher *finisher)
{
    pt_metrics_destroy(finisher->metrics);
    pt_vec_deinit(&finisher->used);
    pt_vec_deinit(&finisher->named);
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

/* A formula that names an earlier run's event must not become an error, so that event stays. */
static struct pt_error *keep_named_and_current(struct pt_finisher *finisher)
{
    const struct pt_catalog *catalog = finisher->catalog;
    size_t kept = 0;
    for (size_t i = 0; i < finisher->named.len; i++)
        if (finisher->named.at[i] && !catalog->listings.at[finisher->used.at[i]].in_run)
            finisher->used.at[kept++] = finisher->used.at[i];
    finisher->used.len = kept;
    PT_EACH (event, &catalog->of_run)
        PT_TRY(pt_vec_push(&finisher->used, *event));
    if (finisher->used.len)
        qsort(finisher->used.at, finisher->used.len, sizeof *finisher->used.at, by_number);
    return pt_vec_resize(&finisher->used_cells, finisher->used.len);
}

static struct pt_error *choose_events(struct pt_finisher *finisher)
{
    const struct pt_catalog *catalog = finisher->catalog;
    if (finisher->all_runs || catalog->events.len <= catalog->of_run.len + FEW_EARLIER_EVENTS) {
        finisher->used.len = 0;
        for (uint32_t i = 0; i < catalog->events.len; i++)
            PT_TRY(pt_vec_push(&finisher->used, i));
    } else {
        PT_TRY(keep_named_and_current(finisher));
    }
    finisher->used_events.len = finisher->named.len = 0;
    PT_EACH (event, &finisher->used)
        PT_TRY(pt_vec_push(&finisher->used_events, catalog->events.at[*event]));
    return pt_vec_resize(&finisher->named, finisher->used.len);
}

static struct pt_error *bind(struct pt_finisher *finisher, const struct pt_schema *schema)
{
    const struct pt_metric *list;
    size_t count;
    PT_TRY(choose_events(finisher));
    PT_TRY(pt_metrics_bind(finisher->metrics, schema, finisher->used_events.at,
                           finisher->used_events.len, &list, &count));
    pt_metrics_mark_named(finisher->metrics, finisher->named.at);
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

bool pt_finisher_keep_shown(struct pt_finisher *finisher, const struct pt_frame *frame)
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
    return any;
}
