/*
 * What each thread or process counted over time, so that a page can name the busiest of any range.
 * A task has an entry only for the slots in which it counted something. When there are too many
 * slots or entries, neighbouring slots merge, and every sum stays exact.
 */
#pragma once

#include "lib/series/store.h"

enum {
    TASK_COLUMNS = 5
};

struct task_counts {
    double values[TASK_COLUMNS];
    uint8_t flags[TASK_COLUMNS]; /* as those of a point */
};

struct task_entry {
    uint32_t task, slot;
    uint32_t next; /* the task's next entry, or PT_NONE */
    struct task_counts counts;
};

struct task {
    const char *name;     /* its latest */
    uint32_t first, last; /* its entries, or PT_NONE */
};

/* Zeroed, it is empty. */
struct task_series {
    PT_VEC(struct pt_span) slots;
    PT_VEC(struct task_entry) entries; /* by slot */
    PT_VEC(struct task) tasks;
    uint64_t grain_ns;
    struct pt_keys ids, names;
};

/* Adds a task's counts in one interval. Intervals come in order of time. */
struct pt_error *task_series_add(struct task_series *series, struct pt_span time,
                                 const struct pt_frame *frame, const char *label,
                                 const struct task_counts *counts);
/* Merges slots until there are at most `most`. */
void task_series_thin(struct task_series *series, size_t most);
void task_series_deinit(struct task_series *series);
void task_counts_add(struct task_counts *into, const struct task_counts *counts);
