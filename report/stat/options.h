/*
 * The command line of `stat`. It has options of its own, which are about printing, and takes every
 * other option from the recorder's tables and passes it on. An option that both know, such as
 * --per-thread, goes to both. So the recorder can gain an option without a change here.
 */
#pragma once

#include "record/settings.h"
#include "report/cli/rows.h"
#include "report/render/view_perf.h"
#include "report/stat/output.h"

/* Zeroed, it is empty. */
struct stat_options {
    struct cli_rows rows;
    struct perf_style style;
    struct stat_destination destination;
    bool quiet, counts_too, help;

    struct settings recorder; /* only what was given, so with no defaults but one run */
    struct pt_buf given;      /* the same as words, each ending in a NUL */
    struct pt_buf words;      /* all the recorder's arguments, likewise */
    struct pt_buf title;
    pt_strings cgroups; /* each name of -G, in `arena`; none if there is a pattern */
    struct pt_arena arena;
};

/* Refuses what cannot be printed, before anything runs. Deinit even after a failure. */
struct pt_error *stat_options_parse(struct stat_options *options, int argc, char **argv);
void stat_options_deinit(struct stat_options *options);
void stat_options_help(struct pt_buf *help);
