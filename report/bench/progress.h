/*
 * A line on the terminal that shows how far a benchmark has come, and its estimate so far. It is
 * drawn only between rounds.
 */
#pragma once

#include "report/diff/result.h"

struct bench_progress {
    bool enabled, shown;
    uint64_t due_ns;
};

/* It stays off unless it is `wanted`, and standard error is a terminal. */
void bench_progress_init(struct bench_progress *progress, bool wanted);
bool bench_progress_is_due(const struct bench_progress *progress);
/* `share` fills the bar, from 0 to 1. */
void bench_progress_show(struct bench_progress *progress, const char *text, double share);
void bench_progress_show_round(struct bench_progress *progress, uint64_t round, double share,
                               const diff_results *results);
void bench_progress_clear(struct bench_progress *progress);
