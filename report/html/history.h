/* What a page shows of an input beside its totals, gathered in one pass by replays of its own. */
#pragma once

#include "report/html/html.h"
#include "report/html/marks.h"
#include "report/html/threads.h"
#include "report/info/survey.h"

enum {
    HISTORY_MOST_RUNS = 5,
    HISTORY_HEAT_EVENTS = 3,
};

struct history_run {
    struct strip lines, heat;
    struct marks phases, breaks; /* a break is a "gap" or a "pause" */
    struct threads threads;
};

enum history_replay {
    HISTORY_LINES,
    HISTORY_HEAT,
    HISTORY_THREADS,
    HISTORY_REPLAYS
};

struct history {
    struct pt_sink sink;
    struct survey survey;
    struct history_run runs[HISTORY_MOST_RUNS];
    uint32_t most_runs;

    struct pt_query queries[HISTORY_REPLAYS];
    struct pt_sink *replays[HISTORY_REPLAYS]; /* NULL if the input cannot answer it */
    bool everything;
    struct pt_timeline timeline;
    struct pt_keys unmatched; /* events that only runs beyond `most_runs` may have */
    pt_strings heat_events;
    struct pt_arena arena;
};

/*
 * As html_history_create. With `everything`, it also keeps the later runs, the CPUs and the
 * threads.
 */
struct pt_error *history_create(const struct pt_query *query, bool everything,
                                struct history **history);
