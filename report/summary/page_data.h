/*
 * What a page shows of an input beside its totals: the machine, and for the first few runs each
 * row over time, some events by CPU, the phases and gaps, and the busiest threads. It adds its own
 * queries to the replay of the totals, so the input is read once.
 */
#pragma once

#include "lib/model/namesakes.h"
#include "lib/replay/replay.h"
#include "lib/series/marks.h"
#include "report/info/properties.h"
#include "report/summary/threads.h"

enum {
    PAGE_MOST_RUNS = 5
};

struct page_run {
    struct pt_store lines, heat;
    struct pt_marks phases, breaks; /* a break is a "gap" or a "pause" */
    struct threads threads;
};

/* Zeroed, it is empty. */
struct page_data {
    struct properties about; /* the first run */
    uint32_t run_count;      /* in the input */
    struct page_run runs[PAGE_MOST_RUNS];

    struct pt_sink *replay;
    struct pt_query query; /* of the lines */
    bool in_detail;
    struct pt_keys unmatched; /* events that only later runs may have */
    pt_strings heat_events;
    struct pt_namesakes namesakes;
    struct pt_arena arena;
};

/* Has the replay of `query` fill it in. Unless `in_detail`, with the first run's lines only. */
struct pt_error *page_data_attach(struct page_data *data, const struct pt_query *query,
                                  bool in_detail, struct pt_sink *replay);
void page_data_deinit(struct page_data *data);
