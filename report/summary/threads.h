/*
 * The busiest threads or processes of a run, for a page. It takes every
 * thread's totals, and keeps only the few with the most CPU time. For a zoomed range, it
 * keeps them all over time.
 */
#pragma once

#include "report/summary/task_series.h"

enum {
    THREADS_SHOWN = 12
};

/* Set `are_processes`, and zero the rest. The first column ranks them. */
struct threads {
    uint64_t count;
    bool are_processes;
    size_t column_count;
    struct thread_column {
        uint32_t event;
        char name[80], unit[32];
    } columns[TASK_COLUMNS];
    double total; /* of the first column */
    struct thread_row {
        char name[80];
        double rank;
        struct pt_cell cells[TASK_COLUMNS];
    } rows[THREADS_SHOWN];
    uint32_t run;      /* of the latest totals */
    bool several_runs; /* a task then has totals for each */
    struct task_series series;
};

/* Takes one thread's totals. */
void threads_add(struct threads *threads, const struct pt_frame *frame, const char *label);
/* Takes one thread's counts in an interval, which is drawn at `time`. */
struct pt_error *threads_add_interval(struct threads *threads, const struct pt_frame *frame,
                                      const char *label, struct pt_span time);
