/*
 * What perftape check found: a description of the machine, and a row for each thing that it tried.
 * Nothing in it names the host or the user, so that it can be published as it is.
 */
#pragma once

#include "lib/base/arena.h"
#include "report/base/value.h"

enum check_verdict {
    CHECK_OK,
    CHECK_WARNING,     /* the counts are right, but something limits or disturbs them */
    CHECK_WRONG,       /* a count is not what the workload did */
    CHECK_UNAVAILABLE, /* it could not be tried here */
    CHECK_VERDICTS
};

struct check_row {
    const char *name;
    enum check_verdict verdict;
    struct value expected, got;
    const char *advice; /* sentences on one line; NULL if there is nothing to do */
};

/* Zeroed, it is empty. */
struct check_result {
    PT_VEC(struct pt_fact) machine;
    PT_VEC(struct check_row) rows;
    struct pt_arena texts;
    bool out_of_memory; /* a text is missing */
};

void check_result_deinit(struct check_result *result);
/* A text that lasts as long as the result. Without memory it is "", and check_add fails. */
const char *check_printf(struct check_result *result, const char *format, ...) PT_PRINTF(2);
/* The row's texts are not copied. */
struct pt_error *check_add(struct check_result *result, struct check_row row);
/* How many rows have this verdict, from row `first` on. */
size_t check_count(const struct check_result *result, size_t first, enum check_verdict verdict);
const char *check_verdict_name(enum check_verdict verdict);
