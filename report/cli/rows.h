/*
 * The options that choose rows: time, events, scope and metrics. They fill in a query, and so mean
 * the same in every command that takes them.
 */
#pragma once

#include "lib/base/vec.h"
#include "lib/replay/replay.h"
#include "report/base/inputs.h"
#include "report/cli/cli.h"
#include "report/cli/when.h"

/* Zeroed, it has the defaults. */
struct cli_rows {
    struct pt_query query;
};

/* --intervals, -I, --time, --clock, -e and -C: these make sense for convert too. */
struct pt_option_group cli_cut_options(struct cli_rows *rows);
/* The scopes, --sort, --top, --per-run, --per-phase and --no-scale. */
struct pt_option_group cli_scope_options(struct cli_rows *rows);
/* -M, --metric and --metrics-file. */
struct pt_option_group cli_metric_options(struct cli_rows *rows);

/* Fails if --sort or --top has nothing to rank. `joins_runs`: a window has all the runs. */
struct pt_error *cli_rows_check_order(const struct pt_query *query, bool joins_runs);
/* Call it once the options are parsed: it loads the metric files. */
struct pt_error *cli_rows_load(struct cli_rows *rows, const struct pt_log *log);
void cli_rows_deinit(struct cli_rows *rows);
