/*
 * The metrics that a replay shows, and replay's only way into this folder. Binding chooses and
 * compiles them for a list of events. After that, evaluating them for a frame is one pass over the
 * compiled steps, and allocates nothing.
 */
#pragma once

#include "lib/model/frame.h"

/* A set of definitions that was loaded from elsewhere, such as a vendor's files. */
struct pt_metric_library;

/* Zeroed, it asks for the built-in and stored metrics that the events allow. All is borrowed. */
struct pt_metric_request {
    pt_strings names;    /* -M: each a comma-separated list of metrics and groups */
    pt_strings formulas; /* --metric: NAME=EXPR */
    pt_strings files;    /* --metrics-file, which the caller loads into `library` */
    struct pt_metric_library *library;
    bool none; /* no metrics at all */
};

struct pt_metrics;

struct pt_error *pt_metrics_create(const struct pt_metric_request *request,
                                   const struct pt_log *log, struct pt_metrics **metrics);
void pt_metrics_destroy(struct pt_metrics *metrics);
/*
 * Matches the definitions to the events that later frames will have, and lists the result. The
 * list is valid until the next call. Keeps no pointer to `schema` or `events`.
 */
struct pt_error *pt_metrics_bind(struct pt_metrics *metrics, const struct pt_schema *schema,
                                 const struct pt_event *events, size_t event_count,
                                 const struct pt_metric **list, size_t *count);
/* Whether a formula in the request's files, or in the recording, has a name of the context. */
struct pt_error *pt_metric_files_use_context(const struct pt_metric_request *request,
                                             const struct pt_schema *schema, bool *uses);
/* After binding: sets `named` for each of those events that --metric or -M names. */
void pt_metrics_mark_named(const struct pt_metrics *metrics, bool *named);
/* Fills a cell for each metric in the list, from the frame's events. */
void pt_metrics_evaluate(struct pt_metrics *metrics, const struct pt_frame *frame,
                         struct pt_cell *cells);
