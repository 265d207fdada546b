/*
 * The interface through which metrics and event encodings come in from outside, as from a vendor's
 * JSON files. A "library" gives the set of definitions for a CPU id, because the CPU is known only
 * once a recording is read. format/vendor implements it.
 */
#pragma once

#include "lib/model/encoding.h"
#include "lib/model/schema.h"

/* More flags of a formula. They are never stored in a file. */
enum {
    PT_FORMULA_HELPER = 1 << 8,   /* only there for other formulas */
    PT_FORMULA_NO_GROUP = 1 << 9, /* its events must not be scheduled together */
    PT_FORMULA_NO_GROUP_IF_NMI = 1 << 10,
    PT_FORMULA_NO_GROUP_IF_SMT = 1 << 11,
};

/* What applies to one CPU. Of two with the same name and PMU, the first holds. */
struct pt_metric_set {
    PT_VEC(struct pt_formula) formulas;
    pt_encodings encodings;
    struct pt_arena arena;
    size_t bytes; /* of the strings */
};

static inline void pt_metric_set_deinit(struct pt_metric_set *set)
{
    pt_vec_deinit(&set->formulas);
    pt_vec_deinit(&set->encodings);
    pt_arena_deinit(&set->arena);
}

/* Implementations embed this as their first member. */
struct pt_metric_library {
    /* `cpu_id` is "" if unknown. The set lasts as long as the library. */
    struct pt_error *(*load)(struct pt_metric_library *library, const char *cpu_id,
                             const struct pt_metric_set **set);
    /* It was not named for this command, so it is only used on request, after a recording's own. */
    bool fallback;
};
