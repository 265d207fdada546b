/*
 * Expands the names after -M, each a metric or a group of metrics, into a list of definitions. It
 * also orders such a list as a tree, so that each top-down metric comes under its parent.
 */
#pragma once

#include "lib/metric/variants.h"

/* Definitions, each the first of its name. */
typedef PT_VEC(uint32_t) pt_picks;

/* Appends the metrics and groups in the comma-separated `lists`, each metric once. */
struct pt_error *pt_choose(const struct pt_definitions *definitions, const pt_strings *lists,
                           pt_picks *choices);
/*
 * A name such as "cpu_atom/insn_per_cycle/u" chooses the metric, but only for that type of core and
 * those modifiers. This says whether the `lists` leave out the formula for `pmu` in that way.
 */
bool pt_choice_omits(const pt_strings *lists, const struct pt_formula *formula, const char *pmu);

enum pt_naming {
    PT_NOT_NAMED, /* but perhaps by a group */
    PT_NAMED,
    PT_NAMED_WITH_MODIFIERS,
};

enum pt_naming pt_choice_naming(const pt_strings *lists, const struct pt_formula *formula);
/* Drops the variants of one metric that such names leave out. It is an error if one names none. */
struct pt_error *pt_choose_variants(const struct pt_definitions *definitions,
                                    const pt_strings *lists, pt_bound_metrics *variants);
/* Steps over one item of a list, and gives it without spaces around it. NULL at the end. */
const char *pt_next_item(const char **list, const char *separator, size_t *size);

struct pt_branch {
    uint32_t index; /* in `choices` */
    uint32_t depth; /* how many of its ancestors were chosen too */
};

/* Fills a branch for each choice: parents before their children, and otherwise in order. */
struct pt_error *pt_arrange(const struct pt_definitions *definitions, const pt_picks *choices,
                            struct pt_branch *branches);
