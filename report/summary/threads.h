/*
 * The busiest threads of a run, or its processes if it has no threads, for a page. It takes every
 * thread's totals, and keeps only the few with the most CPU time.
 */
#pragma once

#include "lib/model/frame.h"

enum {
    THREADS_SHOWN = 12,
    THREAD_COLUMNS = 5
};

/* Zeroed, it is empty. The first column ranks them. */
struct threads {
    uint64_t count;
    bool are_processes;
    size_t column_count;
    struct thread_column {
        uint32_t event;
        char name[80], unit[32];
    } columns[THREAD_COLUMNS];
    double total; /* of the first column */
    struct thread_row {
        char name[80];
        double rank;
        struct pt_cell cells[THREAD_COLUMNS];
    } rows[THREADS_SHOWN];
};

/* Takes one thread's totals. */
void threads_add(struct threads *threads, const struct pt_frame *frame, const char *label);
