/*
 * What is known of a benchmark beside its counts: the cases, how the number of rounds was chosen,
 * and what it was asked. perftape bench has this from its options, and diff from the facts of the
 * saved runs, so both come to the same result.
 */
#pragma once

#include "lib/base/keys.h"
#include "report/base/inputs.h"

/* The number of rounds was not chosen by looking at the results, whatever it is. */
#define DIFF_ANY_ROUNDS UINT64_MAX

#define DIFF_MIXED_RUNS "only some of its runs are of a benchmark's cases"

/* The run that ended a benchmark. Its round is not compared. */
struct diff_failure {
    const char *name; /* of its case */
    uint32_t round;   /* 0 in the warm-up */
    uint64_t status;  /* 0 if there is no such run */
};

/* Zeroed, it is empty. */
struct diff_plan {
    pt_strings cases;        /* their names, the base first */
    uint64_t planned_rounds; /* 0 if the results decided when to stop */
    struct diff_failure failure;

    /* Only from a file: */
    pt_strings gates, formulas;
    PT_VEC(uint32_t) case_of_segment; /* PT_NONE if its round is not compared */
    uint32_t rounds_left_out;         /* because they lack a case */
    struct pt_keys names;
    struct pt_arena arena;
};

/* Reads the file once. There are no `cases` if its runs have none. */
struct pt_error *diff_plan_read(struct diff_plan *plan, const struct inputs *file);
void diff_plan_deinit(struct diff_plan *plan);
