/*
 * Every metric definition that a request can use, looked up by name. They come from --metric, from
 * vendors' files, from the recording and from the built-in table, and the first of those that has a
 * name wins. On a hybrid machine, one name can have a definition for each type of core.
 */
#pragma once

#include "lib/metric/expr.h"
#include "lib/metric/library.h"
#include "lib/metric/metrics.h"

/* Where a name is looked for, in this order. */
enum pt_origin {
    PT_ORIGIN_USER,
    PT_ORIGIN_LIBRARY,
    PT_ORIGIN_RECORDING,
    PT_ORIGIN_FALLBACK,
    PT_ORIGIN_BUILTIN,
    PT_ORIGIN_COUNT,
};

struct pt_definition {
    struct pt_formula formula;
    enum pt_origin origin;
    uint32_t next;              /* of the same name and origin, for another PMU; or PT_NONE */
    const char *label, *beside; /* of a built-in one; else NULL */
    uint32_t rate_of;           /* the event that it is the rate of, or PT_NONE */
    size_t start;               /* of the expression, in "NAME=EXPR" */

    /* The compiler's. */
    struct pt_expr expr;
    const char *fault;
    bool parsed, compiling;
};

struct pt_definitions {
    PT_VEC(struct pt_definition) list;
    struct pt_keys names;            /* an origin and a name in lower case */
    PT_VEC(uint32_t) first;          /* for each of `names` */
    const struct pt_metric_set *set; /* the library's, or NULL */
    struct pt_arena arena;
};

/* All is borrowed. Deinit even after a failure. */
struct pt_error *pt_definitions_init(struct pt_definitions *definitions,
                                     const struct pt_metric_request *request,
                                     const struct pt_schema *schema, const struct pt_event *events,
                                     size_t event_count);
void pt_definitions_deinit(struct pt_definitions *definitions);
/* Checks the form of each NAME=EXPR, and that no name is there twice. */
struct pt_error *pt_definitions_check(const struct pt_metric_request *request);

/* The definition for `pmu`, which may be NULL, or else the first of that name, or PT_NONE. */
uint32_t pt_definitions_find_in(const struct pt_definitions *definitions, enum pt_origin origin,
                                const char *name, const char *pmu);
/* The same, in the first origin that has the name. */
uint32_t pt_definitions_find(const struct pt_definitions *definitions, const char *name,
                             const char *pmu);
