/* What a page shows of an input beside its totals, gathered in one pass by replays of its own. */
#pragma once

#include "report/html/html.h"
#include "report/html/marks.h"
#include "report/html/threads.h"
#include "report/info/file_info.h"

enum {
    PAGE_MOST_RUNS = 5,
    PAGE_HEAT_EVENTS = 3,
};

struct page_run {
    struct strip lines, heat;
    struct marks phases, breaks; /* a break is a "gap" or a "pause" */
    struct threads threads;
};

enum page_replay {
    PAGE_LINES,
    PAGE_HEAT,
    PAGE_THREADS,
    PAGE_REPLAYS
};

struct page_data {
    struct pt_sink sink;
    struct file_info file_info;
    struct page_run runs[PAGE_MOST_RUNS];
    uint32_t most_runs;

    struct pt_query queries[PAGE_REPLAYS];
    struct pt_sink *replays[PAGE_REPLAYS]; /* NULL if the input cannot answer it */
    bool everything;
    struct pt_timeline timeline;
    struct pt_keys unmatched; /* events that only runs beyond `most_runs` may have */
    pt_strings heat_events;
    struct pt_arena arena;
};

/*
 * As html_page_data_create. With `everything`, it also keeps the later runs, the CPUs and the
 * threads.
 */
struct pt_error *page_data_create(const struct pt_query *query, bool everything,
                                  struct page_data **page_data);
