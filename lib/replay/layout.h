/*
 * Decides where each series is added up. A row is one event in one scope, and each such pair that
 * occurs gets a number, called its slot. The layout gives the slot of every series, so that adding
 * up an interval needs no search. It also has the scopes' labels and the order in which they are
 * shown.
 */
#pragma once

#include "lib/base/buf.h"
#include "lib/base/keys.h"
#include "lib/base/vec.h"
#include "lib/model/processes.h"
#include "lib/replay/catalog.h"
#include "lib/replay/nested_cgroups.h"

struct pt_layout_scope {
    const char *label;
    struct pt_place place; /* reduced */
    uint32_t first_slot;   /* or PT_NONE */
    bool stray;            /* it holds the series that the query's scope cannot place */
};

struct pt_slot {
    uint32_t event;
    bool is_level;
    uint32_t next; /* of the same scope, or PT_NONE */
};

/* Zeroed, it is empty. Scopes and slots outlive a segment, so that a window can span several. */
struct pt_layout {
    PT_VEC(struct pt_layout_scope) scopes;
    PT_VEC(uint32_t) order; /* the scopes, as they are shown */
    PT_VEC(struct pt_slot) slots;
    PT_VEC(uint32_t) slot_of_series; /* or PT_NONE */

    /* The same, but only for plain counters that may be scaled. */
    PT_VEC(uint32_t) plain_slot_of_series;

    PT_VEC(uint32_t) slot_of_context; /* for each series of the context; or PT_NONE */
    bool has_context;                 /* one of those is a slot */
    PT_VEC(uint32_t) level_series;    /* the counters that are levels, and have a slot */
    PT_VEC(uint32_t) level_slots, context_level_slots;

    PT_VEC(uint32_t) scope_of_place; /* or PT_NONE */
    struct pt_processes processes;   /* only for their scopes */
    bool fits, has_cpu;
    struct pt_keys scope_keys, slot_keys, member_keys, strings;
    struct pt_buf scratch;
    struct pt_nested_cgroups nested;
};

void pt_layout_deinit(struct pt_layout *layout);
void pt_layout_begin(struct pt_layout *layout);
/* Takes in the segment's new series, and tasks' new names. */
struct pt_error *pt_layout_grow(struct pt_layout *layout, const struct pt_query *query,
                                const struct pt_catalog *catalog, const struct pt_schema *schema);
/* Fails if the segment's series cannot answer the query's scope or CPUs. */
struct pt_error *pt_layout_check(const struct pt_layout *layout, const struct pt_query *query,
                                 const struct pt_schema *schema);
