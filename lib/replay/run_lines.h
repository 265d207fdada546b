/* What runs.c adds the runs up into, and run_means.c makes frames of. */
#pragma once

#include "lib/replay/runs.h"
#include "lib/stats/running.h"

/* One event or metric over one host's runs. */
struct pt_tally {
    struct pt_cell cell; /* the runs added up */
    struct pt_stats stats;
    uint32_t event;
    uint32_t last_run; /* of a metric, and in "(others)": the latest that it had, or 0 */
    uint32_t facts;    /* of a metric: as in that run */
    bool facts_differ; /* between its runs */
};

/* One case, scope and phase on one host. */
struct pt_run_line {
    struct pt_frame frame; /* of the first run, without its pointers to cells */
    struct pt_stats start, end, duration;
    PT_VEC(struct pt_tally) events;    /* only those that it has, by rising number */
    PT_VEC(struct pt_tally) metrics;   /* by the number of their name */
    PT_VEC(struct pt_range) stretches; /* on a timeline: when its runs were, on the wall clock */
    uint32_t next_host; /* the line of the same scope and phase on another host, or PT_NONE */
    uint32_t of_case;   /* in `cases`, or PT_NONE */
    uint32_t others;    /* if the query ranks: the line of "(others)" for its host and phase */
    uint32_t phase;     /* if the query ranks: it rises with each new phase; else 0 */
    bool has_scopes;    /* of "(others)": one has been added to it */
};

/* The runs of a benchmark's case. */
struct pt_case_runs {
    uint64_t number;         /* in its benchmark */
    struct pt_schema schema; /* of the first */
};

struct pt_runs {
    struct pt_keys case_names;
    PT_VEC(struct pt_case_runs) cases;
    PT_VEC(struct pt_run_line) lines;
    PT_VEC(uint32_t) first_line; /* for each of `rows` */
    struct pt_keys rows, line_keys, strings, metric_names, hosts;
    PT_VEC(const char *) commands; /* for each of `hosts`; NULL once it has been warned of */
    uint32_t count, last_run, last_host;
    uint32_t others, phase; /* for the next lines */
    bool ranked;            /* there are lines of "(others)" */
    bool averaged;          /* some run is not on a timeline */
    bool mixed;             /* some host has both kinds of run */
    uint32_t left_out;      /* the latest run that was, or 0 */
};

enum {
    PT_RATE_KEY_BYTES = 16
};

/* Its name; but the name of a rate changes with its event's spelling. */
const char *pt_run_line_metric_key(const struct pt_metric *metric, char room[PT_RATE_KEY_BYTES]);
/* Moves `position` on to where the event's tally is or belongs. True if it is there. */
bool pt_run_line_seek(const struct pt_run_line *line, size_t event, size_t *position);
/* The same, but adds the tally if it is not there. */
struct pt_error *pt_run_line_find_tally(struct pt_run_line *line, uint32_t event, size_t *position);

static inline struct pt_range pt_frame_clock_range(const struct pt_frame *frame)
{
    return (struct pt_range){frame->epoch_ns + frame->start_ns, frame->epoch_ns + frame->end_ns};
}
