#include "record/metrics.h"

void record_metrics_deinit(struct record_metrics *metrics)
{
    pt_vec_deinit(&metrics->names);
    pt_vec_deinit(&metrics->files);
    pt_schema_deinit(&metrics->definitions);
}

struct pt_error *record_metrics_add_events(struct record_metrics *metrics,
                                           const struct pt_schema *machine,
                                           const struct pt_log *log, struct pt_event_list *list)
{
    (void)machine, (void)log, (void)list;
    return metrics->names.len ? pt_fail(PT_ERROR_UNSUPPORTED, "there are no metrics") : NULL;
}

struct pt_error *record_metrics_store(const struct record_metrics *metrics,
                                      struct pt_schema *schema)
{
    PT_EACH (formula, &metrics->definitions.formulas)
        PT_TRY(pt_schema_add_formula(schema, *formula));
    return NULL;
}
