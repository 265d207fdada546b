/*
 * The recorder that runs and counts a benchmark's commands. It is started as for perftape stat,
 * is given one step at a time (record/steps.h), and sends the runs back as a recording.
 */
#pragma once

#include "record/steps.h"
#include "report/bench/cases.h"

#include <sys/types.h>

/* Set `options`, and zero the rest. */
struct bench_recorder {
    const struct bench_options *options;
    pid_t pid;
    int socket;
    bool gone; /* it has ended by itself */
    struct pt_source *source;
    struct pt_buf packet;
    uint32_t facts; /* in the packet */
};

struct pt_error *bench_recorder_start(struct bench_recorder *recorder);
/* Waits for it to finish its file. Returns its exit status; unless that is 0, it has said why. */
int bench_recorder_finish(struct bench_recorder *recorder);

/* Runs one of a case's commands. The run is kept if it is the timed one, and `round` is not 0. */
struct pt_error *bench_recorder_run(struct bench_recorder *recorder,
                                    const struct bench_cases *cases, size_t index,
                                    enum bench_command which, uint64_t round,
                                    struct step_reply *reply);
/* Has the runs so far written. Their records must then be read, up to the end of the last. */
struct pt_error *bench_recorder_write(struct bench_recorder *recorder);
struct pt_error *bench_recorder_next(struct bench_recorder *recorder, struct pt_record *record);
