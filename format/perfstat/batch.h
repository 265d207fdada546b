/*
 * Gathers parsed lines into blocks, and finds where one run of perf stat ends and the next begins.
 * A block is the counters printed at one time: one interval, or a run's totals. A run's first few
 * blocks are read together, because they show its interval; the rest come one at a time. Questions
 * that one line cannot answer are decided here, such as whether 52.104 is a fraction.
 */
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

/* A stretch of lines that could not be read. */
struct pt_stat_skipped {
    uint64_t lines;         /* that look like counters */
    uint64_t rows;          /* those of them that look like this run's */
    uint64_t doubtful_line; /* one that is damage only if an interval is missing there; or 0 */
    bool binary;            /* which may stand where any number of lines were */
};

static inline bool pt_stat_skipped_rows(const struct pt_stat_skipped *skipped)
{
    return skipped->rows || skipped->binary;
}

struct pt_stat_block {
    size_t first, end; /* in `rows` */
    uint64_t time_ns;
    bool damaged;                  /* rows may be missing */
    struct pt_stat_skipped before; /* between the block above and its first row */
    struct pt_stat_skipped within; /* from there to the block below */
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

    struct pt_stat_skipped skipped; /* since the latest row */
    uint64_t binary_line;           /* outside a run: damage unless a heading comes next; or 0 */
    bool erased_start;              /* whole runs may be lost before the next one */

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

/* These are about the latest line. */

/* It should have been a counter. */
void pt_stat_batch_reject(struct pt_stat_batch *batch);
/* It seems not to be from perf, but counts as damage if an interval is missing there. */
void pt_stat_batch_skip_other(struct pt_stat_batch *batch);
/* It has binary data. */
void pt_stat_batch_skip_binary(struct pt_stat_batch *batch);
/* It is a row: gives what was skipped since the one before. */
struct pt_stat_skipped pt_stat_batch_take_skipped(struct pt_stat_batch *batch);
