/*
 * Gathers parsed lines into blocks, and finds where one run of perf stat ends and the next begins.
 * A block is the counters printed at one time: one interval, or a run's totals. A run's first few
 * blocks are read together, because they show its interval; the rest come one at a time. Questions
 * that one line cannot answer are decided here, such as whether 52.104 is a fraction.
 */
#pragma once

#include "format/perfstat/cause.h"
#include "format/perfstat/lines.h"
#include "lib/model/stream.h"

enum {
    PT_STAT_MOST_BLOCKS = 3,
    PT_STAT_MOST_WARNINGS = 20,
    PT_STAT_QUOTED_BYTES = 100
};

/* A scope that starts with this has simpleperf's pid, tid and CPU before the thread's name. */
#define PT_STAT_IDS "\1"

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
    bool doubtful_time;     /* such a line has a later interval's time, not just an event's name */
    bool binary;            /* which may stand where any number of lines were */
};

static inline bool pt_stat_skipped_rows(const struct pt_stat_skipped *skipped)
{
    return skipped->rows || skipped->binary;
}

/* A line that cannot be read, as a message needs it. */
struct pt_stat_quote {
    unsigned long long number;
    const char *cause;
    bool told; /* it has had its warning */
    char text[PT_STAT_QUOTED_BYTES + 1];
};

/* Lines that are shaped like counters, and are damage if a row of their kind comes next. */
struct pt_stat_suspects {
    struct pt_stat_skipped skipped;
    struct pt_stat_quote quotes[PT_STAT_MOST_WARNINGS];
    enum pt_stat_layout layout;
    uint64_t time_ns; /* of the last */
    bool sure;
    bool lasting; /* they have columns that prose has not, so other text may come between */
};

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
    bool headed;    /* its first row is directly below a heading */
    bool simpleperf;
    bool only_elapsed; /* its one row is made of the elapsed time */
    bool has_elapsed, has_user, has_system;
    bool has_figures; /* lines that are no rows have numbers where the rows should be */
    uint64_t epoch_ns, elapsed_ns, user_ns, system_ns;
    uint64_t period_ns;    /* roughly that of -I, if a metric shows it; or 0 */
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
    bool continuable;              /* percentages on a line of their own are the latest row's */

    struct pt_stat_skipped skipped; /* since the latest row */
    uint64_t binary_line;           /* outside a run: damage unless a heading comes next; or 0 */
    bool erased_start;              /* whole runs may be lost before the next one */
    struct pt_stat_suspects suspects;
    unsigned suspects_told;

    /* For the message, if the input turns out to have no counters. */
    struct pt_stat_quote first_unreadable;
    enum pt_stat_content content;

    char mark, mark_ahead; /* the decimal mark last seen, and next to come */
    bool mark_is_fresh;    /* it was seen since the latest title */
    uint64_t mark_ahead_end;
    bool warned_of_grouping, warned_of_cgroup;
};

void pt_stat_batch_deinit(struct pt_stat_batch *batch);
/* Replaces the blocks with the first ones of the next run. There are none at the end. */
struct pt_error *pt_stat_batch_begin(struct pt_stat_batch *batch);
/* Replaces them with the run's next block, if it has one. */
struct pt_error *pt_stat_batch_next(struct pt_stat_batch *batch);
/* Warns of damage, but not endlessly, and counts it. */
void pt_stat_batch_damage(struct pt_stat_batch *batch, const char *format, ...) PT_PRINTF(2);
/* The error for an input without counters, which names what it has instead. */
struct pt_error *pt_stat_batch_refuse(const struct pt_stat_batch *batch);

/* These are about the latest line. */

/* It should have been a counter. */
void pt_stat_batch_reject(struct pt_stat_batch *batch);
/* It is not used as a counter. Decides whether it is damage or somebody's text. */
void pt_stat_batch_skip(struct pt_stat_batch *batch);
/* It is a row or the elapsed time, which may show that the lines just above it were counters. */
void pt_stat_batch_judge_suspects(struct pt_stat_batch *batch);
/* It has binary data. */
void pt_stat_batch_skip_binary(struct pt_stat_batch *batch);
/* It is a row: gives what was skipped since the one before. */
struct pt_stat_skipped pt_stat_batch_take_skipped(struct pt_stat_batch *batch);
