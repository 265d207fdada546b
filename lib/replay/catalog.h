/*
 * The events that a query needs. Each keeps one number through all segments, runs and files,
 * however they spell it, and that number is its index in a frame. -e is applied here.
 */
#pragma once

#include "lib/base/arena.h"
#include "lib/base/keys.h"
#include "lib/base/vec.h"
#include "lib/model/event_key.h"
#include "lib/model/event_pattern.h"
#include "lib/replay/core_totals.h"
#include "lib/replay/query.h"
#include "lib/replay/zero_counts.h"

/* With a PMU of its own, the context goes with events of any modifiers in a formula. */
#define PT_CONTEXT_PMU "context"

struct pt_listing {
    bool shown;       /* else only metrics use it */
    bool in_run;      /* the current run has it */
    bool has_counted; /* in the run so far; only kept where `zero` needs it */
    enum pt_zero zero;
    uint64_t
        level_interval;   /* of a level: the last in which any scope's was read, in this window */
    const char *shown_as; /* its name in the latest run that showed it, or NULL */
};

struct pt_chosen {
    const char *name;
    bool shown;
};

struct pt_catalog {
    PT_VEC(struct pt_event) events;
    PT_VEC(struct pt_listing) listings;
    PT_VEC(uint32_t) of_run;      /* the numbers of those that are `in_run` */
    PT_VEC(uint32_t) of_segment;  /* for each event of the segment: its number, or PT_NONE */
    PT_VEC(uint32_t) of_context;  /* the same for each series of its context */
    struct pt_core_totals totals; /* of the current run */
    bool some_cpus;               /* the rows are of chosen CPUs or cgroups */
    bool for_copy;                /* the chosen series are copied, and not added up */
    bool files_use_context;       /* the segment's stored metrics, or those of a file, may do so */
    uint64_t revision;            /* goes up when `events` changes */

    const struct pt_query *query;
    struct pt_selection {
        PT_VEC(struct pt_event_pattern) patterns; /* offered the segment's events */
        PT_VEC(bool) matched;
        PT_VEC(struct pt_chosen) chosen; /* for each event of the latest segment that had any */
        bool chosen_at_once; /* they all came together, so they serve for the same names again */
        bool offered;        /* the current segment has had events */
    } selection;
    struct pt_event_numbers numbers;  /* of all events, needed or not */
    struct pt_keys context_names;     /* of the segment */
    PT_VEC(uint32_t) of_context_name; /* the number for each of those */
    struct pt_keys needed, strings, names;
    struct pt_arena arena;
};

/* Deinit even after a failure. */
struct pt_error *pt_catalog_init(struct pt_catalog *catalog, const struct pt_query *query);
void pt_catalog_deinit(struct pt_catalog *catalog);
void pt_catalog_begin(struct pt_catalog *catalog, bool new_run);
/* Takes in the events and the context that the segment's schema has gained. */
struct pt_error *pt_catalog_grow(struct pt_catalog *catalog, const struct pt_schema *schema);
/* For a mean over the runs, which shows every event that one of them did. */
void pt_catalog_join_runs(struct pt_catalog *catalog);
/* Fails if one of the query's events has matched nothing. */
struct pt_error *pt_catalog_check(const struct pt_catalog *catalog);
