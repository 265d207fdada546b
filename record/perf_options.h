/*
 * Accepts the options of perf stat that a recorder has no use for, so that a pasted command line
 * gets advice instead of "unknown option". Those that choose a layout are answered with the
 * matching perftape report command. Those that would change what is counted are refused, and the
 * rest are ignored with a warning.
 */
#pragma once

#include "lib/base/options.h"

enum {
    PERF_OPTION_COUNT = 31
};

/* Zeroed, none was given. */
struct perf_options {
    const char *given[PERF_OPTION_COUNT]; /* each one's argument, or "" */
    struct pt_option table[PERF_OPTION_COUNT + 1];
};

struct pt_option_group perf_option_group(struct perf_options *options);
/* Refuses those that would have changed what is counted. */
struct pt_error *perf_options_check(const struct perf_options *options);
/* Says which were ignored, and gives the report of `path` that the others ask for. */
void perf_options_advise(const struct perf_options *options, const char *path,
                         const struct pt_log *log);
