/*
 * Finds every way in which a metric can be computed from the recorded events. It has a value for
 * each type of core, and each set of modifiers, that all its events were counted with: cycles:u and
 * instructions:u give one, and cycles:k and instructions:k another. If there are several, their
 * names say which is which.
 */
#pragma once

#include "lib/metric/compile.h"

struct pt_bound_metric {
    uint32_t definition;
    struct pt_variant variant;
    struct pt_compiled term;
    const char *pmu;  /* its core type, or "" */
    const char *name; /* with what tells it from the others: "cpu_atom/insn_per_cycle/u" */
};

typedef PT_VEC(struct pt_bound_metric) pt_bound_metrics;

/*
 * Replaces `bound` with the variants of a definition and of its namesakes for other PMUs. For one
 * that has no variant with all its inputs, `always` gives the variant that lacks the fewest.
 */
struct pt_error *pt_compile_variants(struct pt_compiler *compiler, uint32_t definition, bool always,
                                     pt_bound_metrics *bound);
