/*
 * Works out what record -M must count. It compiles the chosen metrics against a recording that has
 * no events, so the inputs that they lack are the events that they need. Those are grouped and
 * added to the event list. The definitions are stored in the recording, so that replaying it needs
 * no vendor's files.
 */
#pragma once

#include "lib/pmu/events.h"

/* Zeroed, it asks for nothing, and every call does nothing. */
struct record_metrics {
    pt_strings names; /* -M, for pt_set_texts */
    pt_strings files; /* --metrics-file, likewise; with none, PERFTAPE_METRICS names them */

    struct pt_schema definitions; /* only its `formulas` */
};

void record_metrics_deinit(struct record_metrics *metrics);
/*
 * Call it once, after the events of -e are in `list`. `machine` has this machine's facts and CPUs,
 * and PT_SCHEMA_CPU_WIDE if CPUs will be counted.
 */
struct pt_error *record_metrics_add_events(struct record_metrics *metrics,
                                           const struct pt_schema *machine,
                                           const struct pt_log *log, struct pt_event_list *list);
/* Adds the definitions to a schema that has none yet. */
struct pt_error *record_metrics_store(const struct record_metrics *metrics,
                                      struct pt_schema *schema);
