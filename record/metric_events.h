/*
 * Turns the event names in metric formulas into events that this machine can open. A name that a
 * vendor's file defines is opened by its raw encoding, and then given its name back so that the
 * formula finds it on replay. Each event is parsed once on trial, and one that fails keeps the
 * reason.
 */
#pragma once

#include "lib/metric/library.h"
#include "lib/pmu/events.h"
#include "record/metric_groups.h"

struct metric_event {
    const char *text;    /* as for -e */
    const char *problem; /* why it cannot be counted, or NULL */
    /* Of one that a vendor's file encodes, and that is therefore renamed; else NULL. */
    const char *name, *terms, *modifiers;
    const char *instance; /* of an uncore PMU, if the formula names one; else NULL */
    size_t expansion;     /* the events that `text` stands for */
    bool slots;           /* it leads its group */
    bool whole_core;      /* it counts both threads of a core */
    bool listed;
};

/* Set the first three and zero the rest. */
struct metric_events {
    const struct pt_metric_set *set; /* or NULL */
    struct pt_event_list trial;      /* only its `kernel` */
    bool watchdog;                   /* it holds a counter of each core */

    struct pt_keys ids, pmus;
    PT_VEC(struct metric_event) events; /* for each of `ids` */
    PT_VEC(struct counter_need) needs;  /* the same */
    struct pt_arena arena;
};

/* Call it before the others. */
struct pt_error *metric_events_begin(struct metric_events *events);
void metric_events_deinit(struct metric_events *events);
/*
 * Adds to `indexes` what counts `name` for a metric of the core type `pmu`, or "": one event, or
 * one for each type of core.
 */
struct pt_error *metric_events_find(struct metric_events *events, const char *name, const char *pmu,
                                    pt_ints *indexes);
/* Whether this machine has cores of the type `pmu`. */
bool metric_events_have_cores(const struct metric_events *events, const char *pmu);
/* Adds the events to the list, as a weak group if `grouped`. */
struct pt_error *metric_events_list(struct metric_events *events, const int *indexes, size_t count,
                                    bool grouped, struct pt_event_list *list);
