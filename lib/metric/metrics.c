#include "lib/metric/metrics.h"

struct pt_error *pt_metrics_create(const struct pt_metric_request *request,
                                   const struct pt_log *log, struct pt_metrics **metrics)
{
    (void)log;
    *metrics = NULL;
    if (request->names.len || request->formulas.len)
        return pt_fail(PT_ERROR_UNSUPPORTED, "there are no metrics");
    return NULL;
}

void pt_metrics_destroy(struct pt_metrics *metrics)
{
    (void)metrics;
}

struct pt_error *pt_metrics_bind(struct pt_metrics *metrics, const struct pt_schema *schema,
                                 const struct pt_event *events, size_t event_count,
                                 const struct pt_metric **list, size_t *count)
{
    (void)metrics, (void)schema, (void)events, (void)event_count;
    *list = NULL;
    *count = 0;
    return NULL;
}

void pt_metrics_evaluate(struct pt_metrics *metrics, const struct pt_frame *frame,
                         struct pt_cell *cells)
{
    (void)metrics, (void)frame, (void)cells;
}
