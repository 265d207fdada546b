/*
 * The options --time and --clock. Seconds of a run are known as soon as they are typed. A time of
 * day, or a time before the end, depends on when the input was recorded, so a command settles them
 * once it knows its files.
 */
#pragma once

#include "lib/base/options.h"
#include "lib/replay/query.h"
#include "report/base/inputs.h"

/* Setters, for a struct pt_query. */
struct pt_error *cli_set_time(void *query, const char *argument);
struct pt_error *cli_set_clock(void *query, const char *argument);

/* The two entries of a table of options, whose target has its query at this offset. */
#define CLI_WHEN_OPTIONS(offset)                                                                   \
    {"time",       0,                                                                              \
     "START,END",  "only this time: 10,20 (seconds of each run), 15:55,16:00 or -5m",              \
     cli_set_time, offset},                                                                        \
    {                                                                                              \
        "clock", 0, NULL, "use the wall clock: a host's runs are one timeline", cli_set_clock,     \
            offset                                                                                 \
    }

/* Sets the query's range from what was typed, for these files. Free it with cli_when_deinit. */
struct pt_error *cli_when_settle(struct pt_query *query, const struct inputs *files);
void cli_when_deinit(struct pt_query *query);
