/* The command line of perftape bench, parsed and checked. */
#pragma once

#include "report/cli/rows.h"
#include "report/diff/gate.h"
#include "report/render/out.h"

/* -L takes two words, and the parser gives only one. */
struct bench_parameters {
    char **argv;
    pt_strings names, lists;
};

/* When to stop. */
struct bench_bounds {
    uint64_t most_rounds, most_ns;
    uint64_t fewest_rounds; /* the time does not stop it before these */
    uint64_t early_rounds;  /* and a clear result does not before these */
};

/* The number of rounds, if no result can end them sooner; else 0. */
static inline uint64_t bench_planned_rounds(const struct bench_bounds *bounds)
{
    return bounds->early_rounds >= bounds->most_rounds ? bounds->most_rounds : 0;
}

struct bench_options {
    struct pt_buf typed; /* the whole line, quoted as for a shell */
    pt_strings commands, names, prepare;
    struct bench_parameters parameters;
    const char *shell, *setup, *cleanup, *input, *save;
    bool show_output, ignore_failure;
    uint64_t warmups, rounds;
    struct bench_bounds bounds;

    pt_strings events, metrics, metric_files, notes;
    struct cli_rows rows; /* only the formulas */
    diff_limits limits;
    struct out_options output;
};

/* They start zeroed. Returns false if the command is over, after help or an error. */
bool bench_options_parse(struct bench_options *options, int argc, char **argv, int *status);
void bench_options_deinit(struct bench_options *options);
