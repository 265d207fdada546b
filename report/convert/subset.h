/*
 * The schema of a cut recording. It has only the events and series that a replay of the query would
 * use, numbered anew.
 */
#pragma once

#include "lib/replay/layout.h"

struct subset {
    struct pt_schema schema;
    PT_VEC(uint32_t) series;  /* for each of its series: the index in the original */
    PT_VEC(uint32_t) context; /* the same for each series of the context */

    struct pt_catalog catalog;
    struct pt_layout layout;
    PT_VEC(uint32_t) events; /* for each original event that stays: its new index */
    uint64_t revision;       /* of the original, plus 1 */
};

/* `query` is borrowed. Deinit even after a failure. */
struct pt_error *subset_init(struct subset *subset, const struct pt_query *query);
void subset_deinit(struct subset *subset);
void subset_begin(struct subset *subset, bool new_run);
/* Catches up with the segment's schema. Only events and series change their indexes. */
struct pt_error *subset_grow(struct subset *subset, const struct pt_schema *original, uint32_t run);
