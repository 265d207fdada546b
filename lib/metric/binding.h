/*
 * Decides which metrics a report shows for one set of events, and compiles them. Those that the
 * user names are always listed, with a reason if they lack an input. Without -M, the recording's
 * stored metrics and the built-in ones are added where their events exist. The result is one
 * program, and the steps in it that give each metric's value and threshold.
 */
#pragma once

#include "lib/metric/variants.h"

struct pt_output_steps {
    uint32_t value, threshold;
    bool optional; /* nobody asked for it, so it has no row without its inputs */
};

/* Zeroed, it has no metrics. */
struct pt_binding {
    struct pt_compiler compiler;
    PT_VEC(struct pt_metric) list;
    PT_VEC(struct pt_output_steps) outputs; /* for each of `list` */
    pt_strings warnings;
};

/* Keeps no pointer that evaluation follows. Deinit even after a failure. */
struct pt_error *pt_binding_init(struct pt_binding *binding,
                                 const struct pt_metric_request *request,
                                 const struct pt_schema *schema, const struct pt_event *events,
                                 size_t event_count);
void pt_binding_deinit(struct pt_binding *binding);
