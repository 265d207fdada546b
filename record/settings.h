/*
 * The recorder's command line, parsed into one structure. Options that do not go together are
 * refused here, before anything is opened or started.
 */
#pragma once

#include "record/mem/capture.h"
#include "record/metrics.h"
#include "record/perf_options.h"
#include "record/store.h"
#include "record/targets/targets.h"

/* A time that never comes. */
#define NEVER UINT64_MAX

/* One -e. */
struct event_argument {
    const char *text;
    char *filter; /* owned; or NULL */
};

typedef PT_VEC(struct event_argument) event_arguments;

struct settings {
    char **words;   /* all that followed the program's name */
    char **command; /* or NULL */

    event_arguments events;
    const char *core_type; /* --cputype, or NULL */
    const char *topdown;   /* the group of metrics for --topdown, or NULL */
    unsigned detail;
    bool no_events, no_context, all_user, all_kernel;
    struct record_metrics metrics;
    struct mem_request memory;
    struct pt_targets_request targets;

    uint64_t period_ns;
    uint64_t delay_ns;                   /* NEVER: until --control enables */
    uint64_t timeout_ns, interval_count; /* 0 for no limit */
    const char *control;
    uint64_t runs; /* 0: until interrupted */
    uint64_t warmups;
    const char *before, *after; /* shell commands around each run */
    bool sync;

    struct store_request output;
    uint64_t stat_fd;  /* the pipe to perftape stat, which gets the recording too; or 0 */
    bool terse;        /* no warnings that only repeat what the rows show */
    bool no_merge;     /* of the units of an uncore PMU */
    uint64_t steps_fd; /* the socket on which perftape bench names the commands; or 0 */
    pt_strings notes;
    struct perf_options perf;
    bool quiet, version, help;
};

struct settings_groups {
    struct pt_option_group at[8];
};

/* The options, which fill in `settings`. perftape stat takes them too, and passes them on. */
struct settings_groups settings_groups(struct settings *settings);
/* Deinit even after a failure. With `help` or `version`, the rest is not checked. */
struct pt_error *settings_parse(struct settings *settings, int argc, char **argv);
void settings_deinit(struct settings *settings);
void settings_help(struct settings *settings, struct pt_buf *help);
