/*
 * Runs a benchmark: the setups, the warm-up, and then round after round, each with every case once
 * in a random order. It looks at the comparison after each round, and stops when that needs no
 * more, or a bound is reached.
 */
#pragma once

#include "report/bench/progress.h"
#include "report/bench/recorder.h"
#include "report/diff/cases.h"

/* Set the first six members, and zero the rest. */
struct bench_rounds {
    const struct bench_options *options;
    const struct bench_cases *cases;
    struct bench_recorder *recorder;
    struct diff_cases *comparison; /* it gets every whole round */
    struct diff_plan *plan;        /* it gets the failure, if a run fails */
    struct pt_log log;

    uint64_t count; /* of the whole rounds */
    bool stopped;   /* by a signal */
    uint64_t started_ns;
    pt_ints order;
    struct bench_progress progress;
};

struct pt_error *bench_rounds_run(struct bench_rounds *rounds);
