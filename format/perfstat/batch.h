/* Gathers lines into blocks (the counters printed at one time), and finds where runs end. */
#pragma once

#include "format/perfstat/lines.h"
#include "lib/model/stream.h"

enum {
    PT_STAT_MOST_BLOCKS = 3
};

struct pt_stat_row {
    uint32_t counter; /* its number in the batch's `counters` */
    uint32_t series;  /* for whoever takes the batch */
    struct pt_stat_count count;
};

struct pt_stat_block {
    size_t first, end; /* in `rows` */
    uint64_t time_ns;
    bool damaged; /* rows may be missing */
};

/* What the lines around the counters say of a run. */
struct pt_stat_about {
    bool timed;     /* it has intervals */
    bool announced; /* by a title or a date, so that it is one run whatever repeats */
    bool summary;   /* perf called it the summary of the intervals above */
    bool has_elapsed, has_user, has_system;
    uint64_t epoch_ns, elapsed_ns, user_ns, system_ns;
    double elapsed_spread; /* 0 if unknown */
};

/* Zeroed but for the first three members and the input of `lines`, it is at the start. */
struct pt_stat_batch {
    const struct pt_read_options *options;
    struct pt_health *health;
    struct pt_stat_lines lines;

    /* These last for a run. */
    struct pt_keys counters; /* scope, cgroup, unit and name, each ending in NUL */
    struct pt_stat_about about;
    struct pt_buf title;
    bool over; /* no more blocks of this run follow */

    PT_VEC(struct pt_stat_row) rows;
    struct pt_stat_block blocks[PT_STAT_MOST_BLOCKS];
    size_t count;

    struct pt_buf key;
    enum pt_stat_layout layout;
    uint64_t time_ns, blocks_read; /* in this run */
    bool sure, has_running;        /* of any row of this run */
    bool any_sure, none_sure;      /* of any row of the input */
    bool held;                     /* the latest line is yet to be used */
    bool interrupted;              /* something else came after the latest row */
    bool headed;                   /* and it was a heading */
    bool continuable;              /* or else only its own further metrics came */
    bool damaged;                  /* for the next block */

    char mark, mark_ahead; /* the decimal mark last seen, and next to come */
    bool mark_is_fresh;    /* it was seen since the latest title */
    uint64_t mark_ahead_end;
    bool warned_of_grouping;
};

void pt_stat_batch_deinit(struct pt_stat_batch *batch);
/* Replaces the blocks with the first ones of the next run. There are none at the end. */
struct pt_error *pt_stat_batch_begin(struct pt_stat_batch *batch);
/* Replaces them with the run's next block, if it has one. */
struct pt_error *pt_stat_batch_next(struct pt_stat_batch *batch);
/* Warns of damage, but not endlessly, and counts it. */
void pt_stat_batch_damage(struct pt_stat_batch *batch, const char *format, ...) PT_PRINTF(2);
