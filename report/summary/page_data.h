/*
 * What a page shows of an input beside its totals: the machine, and for the first few runs each
 * row over time, the context, some events by CPU, the phases and gaps, and the busiest tasks.
 * It adds its own queries to the replay of the totals, so the input is read once.
 */
#pragma once

#include "lib/model/namesakes.h"
#include "lib/replay/replay.h"
#include "lib/series/marks.h"
#include "report/info/properties.h"
#include "report/summary/page_points.h"
#include "report/summary/threads.h"

enum {
    PAGE_MOST_RUNS = 5
};

/* A run; or on the wall clock, the runs that follow one another on a host. */
struct page_run {
    struct pt_store lines, heat;
    struct pt_store context;        /* it is read at its own pace */
    struct pt_store by_phase;       /* the rows of `lines`, with a slot for each phase */
    struct pt_store totals;         /* those rows and the context, with a slot for each run */
    struct pt_marks phases, breaks; /* a break is a "gap" or a "pause" */
    struct threads processes, threads;
    uint64_t shortest_ns;  /* of its intervals */
    uint64_t started_ns;   /* the wall clock at time 0, if that is known; else 0 */
    uint64_t epoch_ns;     /* the wall clock at time 0, if it is on that; else 0 */
    const char *case_name; /* or NULL */
};

/* Where a run of the input is drawn. */
struct page_place {
    uint32_t run; /* from 1; 0 until it has had an interval */
    uint64_t shift_ns;
};

/* Zeroed, it is empty. */
struct page_data {
    struct properties about; /* the first run */
    uint32_t run_count;      /* of page runs, with those that there is no room for */
    struct page_run runs[PAGE_MOST_RUNS];
    struct pt_keys commands; /* the different ones, of all runs */

    PT_VEC(struct page_place) places; /* for each run of the input */
    struct pt_buf host;               /* of the latest page run, if that is on the wall clock */
    uint64_t epoch_ns, end_ns;        /* its time 0 and its end, on that clock */
    struct pt_sink *replay;
    struct pt_query query; /* of the lines */
    bool in_detail;
    struct pt_keys unmatched; /* events that only later runs may have */
    pt_strings heat_events, context_events;
    struct pt_pace line_pace, heat_pace, context_pace;
    struct page_task_sink {
        struct page_data *data;
        bool of_processes, over_time;
    } task_sinks[4];
    struct pt_buf phase; /* of the latest interval */
    struct pt_namesakes namesakes;
    struct pt_arena arena;
};

/* Has the replay of `query` fill it in. Unless `in_detail`, with the first run's lines only. */
struct pt_error *page_data_attach(struct page_data *data, const struct pt_query *query,
                                  bool in_detail, struct pt_sink *replay);
/* Merges slots until the run takes one part in `parts` of the room on a page. */
void page_run_thin(struct page_run *run, size_t parts);
void page_data_deinit(struct page_data *data);
