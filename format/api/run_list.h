/*
 * The runs, facts and events that the public reader has come across. A schema is gone when its
 * segment ends, and the rows of a run can come after that, so this keeps copies. Runs are numbered
 * as in a replay.
 */
#pragma once

#include "lib/base/buf.h"
#include "lib/model/facts.h"
#include "lib/replay/timeline.h"

struct pt_known_event {
    const char *name, *unit;
    unsigned traits;
};

/* Zeroed, it is empty. */
struct pt_run_list {
    struct pt_timeline timeline;
    uint64_t revision; /* of the schema that was last taken in */

    /* Most facts are the same in every run, so each key with its value is stored once. */
    struct pt_keys pairs;
    PT_VEC(uint32_t) facts;        /* numbers of pairs, run after run */
    PT_VEC(size_t) first_fact;     /* for each run */
    PT_VEC(uint32_t) common;       /* the pairs that all runs have; empty until the input ends */
    struct pt_keys keys;           /* of the latest run, in the order of its `facts` */
    pt_u128 sums[PT_SUMMED_FACTS]; /* of the facts that add up over its segments */

    struct pt_keys event_keys;
    PT_VEC(struct pt_known_event) events;
    struct pt_buf scratch;
};

void pt_run_list_deinit(struct pt_run_list *list);
/* Takes every record, with the closing one. */
struct pt_error *pt_run_list_put(struct pt_run_list *list, const struct pt_record *record);
/* Run 0 has the common facts. The key is NULL if there is no such run or index. */
struct pt_fact pt_run_list_fact(const struct pt_run_list *list, uint32_t run, size_t index);

/* The public pt_event_trait bits for an event's flags. */
static inline unsigned pt_event_traits(uint32_t flags)
{
    return (flags & (PT_EVENT_CONTEXT | PT_EVENT_OF_PROCESS) ? PT_TRAIT_CONTEXT : 0) |
           (flags & PT_EVENT_GAUGE ? PT_TRAIT_LEVEL : 0) |
           (flags & PT_EVENT_NOT_SUPPORTED ? PT_TRAIT_NOT_SUPPORTED : 0);
}
