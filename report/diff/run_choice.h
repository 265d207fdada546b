/*
 * Chooses some of an input's runs for one side of a comparison. It turns down the records of the
 * others, so everything after it sees an input that has only the chosen runs.
 */
#pragma once

#include "lib/model/stream.h"
#include "lib/replay/timeline.h"

/* Zeroed, it chooses every run. */
struct diff_run_choice {
    uint32_t first, last; /* from 1, as report --per-run numbers them */
    struct pt_timeline timeline;
};

/* An option's setter, for "3" or "1-5". */
struct pt_error *diff_set_runs(void *field, const char *argument);
/* Give it every record in turn. It fails at the closing one if a chosen run has not come. */
struct pt_error *diff_choose_record(struct diff_run_choice *choice, const struct pt_record *record,
                                    bool *chosen);
