/*
 * Makes the cases of a benchmark from its options: one for each command and each combination of
 * the parameters' values, with the values filled in and the command split into words.
 */
#pragma once

#include "report/bench/options.h"

enum bench_command {
    BENCH_TIMED,
    BENCH_SETUP,
    BENCH_PREPARE,
    BENCH_CLEANUP,
    BENCH_COMMANDS
};

struct bench_case {
    const char *name;                 /* no other case has it */
    pt_strings words[BENCH_COMMANDS]; /* empty if there is no such command */
    pt_strings values;                /* of the parameters */
};

struct bench_cases {
    PT_VEC(struct bench_case) list; /* the base first */
    struct pt_keys names;
    struct pt_arena arena;
};

/* They start zeroed. Deinit them even after a failure. */
struct pt_error *bench_cases_make(struct bench_cases *cases, const struct bench_options *options);
void bench_cases_deinit(struct bench_cases *cases);
