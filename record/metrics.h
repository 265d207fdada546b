/*
 * Works out what record -M must count. It compiles the chosen metrics against a recording that has
 * no events, so the inputs that they lack are the events that they need. Those are grouped and
 * added to the event list. The definitions are stored in the recording, so that replaying it needs
 * no vendor's files.
 */
#pragma once

#include "format/vendor/vendor.h"
#include "lib/pmu/events.h"

/* Zeroed, it asks for nothing, and every call does nothing. */
struct record_metrics {
    pt_strings names;   /* -M, for pt_set_texts */
    pt_strings files;   /* --metrics-file, likewise; with none, PERFTAPE_METRICS names them */
    bool no_groups;     /* a metric's events need not count at the same time */
    bool no_thresholds; /* what only thresholds need is not counted */
    bool some_tasks;    /* only some tasks or cgroups are counted */
    size_t some_cpus;   /* how many CPUs are counted, or 0 for all */

    struct pt_local_files vendor;
    struct pt_schema definitions; /* only its `formulas` */
};

void record_metrics_deinit(struct record_metrics *metrics);
/*
 * Call it before the events of -e go into `list`: it lets them have the names in the files.
 * `machine` has this machine's facts, and PT_SCHEMA_CPU_WIDE if CPUs will be counted. It and `log`
 * are borrowed.
 */
struct pt_error *record_metrics_use_files(struct record_metrics *metrics,
                                          const struct pt_schema *machine, const struct pt_log *log,
                                          struct pt_event_list *list);
/* Call it once, after the events of -e are in `list`. By now, `machine` must have its CPUs too. */
struct pt_error *record_metrics_add_events(struct record_metrics *metrics,
                                           const struct pt_schema *machine,
                                           const struct pt_log *log, struct pt_event_list *list);
/* Adds the definitions to a schema that has none yet. */
struct pt_error *record_metrics_store(const struct record_metrics *metrics,
                                      struct pt_schema *schema);
