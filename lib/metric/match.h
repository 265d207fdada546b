/*
 * Finds the recorded event that a name in a formula stands for. Several can fit, because one event
 * may have been counted with different modifiers, on different types of core, or in several groups.
 * A "variant" says which of those a metric wants, so that cycles:u is not divided by
 * instructions:k.
 */
#pragma once

#include "lib/model/event_name.h"
#include "lib/model/schema.h"

/* What the operands of one metric agree in. It is used as a key, so it has no padding. */
struct pt_variant {
    uint32_t core_type; /* a number in `core_types`; 0 is none */
    uint32_t modifiers;
    uint32_t group; /* only a preference */
};

struct pt_candidate {
    const char *pmu, *spelling;
    uint32_t next;      /* with the same key, or PT_NONE */
    uint32_t namesakes; /* how many events have that key */
    uint32_t key, core_type, modifiers;
    bool on_core, clock, uncore;
    bool numbered; /* its PMU is one instance, as "uncore_imc_3" is */
};

struct pt_matcher {
    const struct pt_event *events;
    PT_VEC(struct pt_candidate) candidates; /* one for each event */
    PT_VEC(uint32_t) first;                 /* for each of `keys` */
    struct pt_keys keys, core_types, strings;
    bool has_modifiers[1 << (sizeof PT_MODIFIER_LETTERS - 1)];
};

/* `events` are borrowed. Deinit even after a failure. */
struct pt_error *pt_matcher_init(struct pt_matcher *matcher, const struct pt_event *events,
                                 size_t count);
void pt_matcher_deinit(struct pt_matcher *matcher);
/* The best event for the operand, or PT_NONE. A NULL `variant` stands for any. */
uint32_t pt_matcher_find(const struct pt_matcher *matcher, const struct pt_event_name *operand,
                         const struct pt_variant *variant);
/*
 * An operand that does not name one instance of an uncore PMU stands for all of them. Given the
 * event that was found, this gives the others in turn, and then PT_NONE.
 */
uint32_t pt_matcher_sibling(const struct pt_matcher *matcher, const struct pt_event_name *operand,
                            uint32_t event);
/* Whether two events with the same key count the same thing. */
bool pt_matcher_are_twins(const struct pt_matcher *matcher, uint32_t a, uint32_t b);
