/*
 * What replay produces. A frame has the events and metrics of one scope over one window, each with
 * a status. Announcements tell what lies between frames or is wider than one: runs, phases, gaps,
 * pauses, and a segment's final facts. Views and analyses of counts see nothing else.
 */
#pragma once

#include "lib/model/schema.h"

/* What a level was during a window. Zeroed, that is not known. */
struct pt_level_range {
    double low, mean, high;
    double weight; /* the time that the mean is over, in ns */
};

struct pt_cell {
    bool present; /* false: there is no such row */
    bool exact;   /* the value is exactly count / 10^decimals */
    bool has_raw; /* `raw` and `enabled` are known */
    bool has_running;
    bool flagged;     /* a metric that is over its threshold */
    bool level_ended; /* it is a level from before the window's end, as of a task that is gone */
    uint8_t decimals;
    uint8_t incident; /* the kind that explains why it lacks counts, or 0 */
    enum pt_status status;
    uint32_t runs;   /* in a mean: how many; else, or if perf did not say, 0 */
    double value;    /* finite; meaningless from PT_NOT_COUNTED on */
    double coverage; /* the share of the time that was really counted, 0 to 1 */
    pt_u128 count, raw, enabled, running;
    const char *reason; /* why a metric has no value; or else the incident's; or NULL */
    double able_ns;     /* the time that `value` is for, on CPUs that have the event; or negative */

    double stddev, stderr_of_mean; /* in a mean; else, or if unknown, negative */
    struct pt_level_range range;
};

#define PT_REASON_DIVISION_BY_ZERO "division by zero"

#define PT_CELL_FIELDS(its_status)                                                                 \
    {                                                                                              \
        .present = true, .status = (its_status), .coverage = 1, .able_ns = -1, .stddev = -1,       \
        .stderr_of_mean = -1                                                                       \
    }
#define PT_CELL(its_status) ((struct pt_cell)PT_CELL_FIELDS(its_status))

static inline bool pt_cell_has_value(const struct pt_cell *cell)
{
    return cell->present && cell->status < PT_NOT_COUNTED;
}

/* Gives a cell that lacks counts the reason of an incident, unless it has a reason already. */
static inline void pt_cell_explain(struct pt_cell *cell, uint32_t incident)
{
    if (!incident || !cell->present ||
        (cell->status != PT_PARTIAL && cell->status != PT_NOT_COUNTED))
        return;
    if (!cell->incident)
        cell->incident = (uint8_t)incident;
    if (!cell->reason)
        cell->reason = pt_incident_reason(cell->incident);
}

struct pt_metric {
    const char *name, *unit, *description;
    const char *label; /* shown after the value beside its event: "insn per cycle", "/sec" */
    uint32_t event;    /* the index of that event; PT_NONE for a metric that stands alone */
    uint32_t depth;    /* in a tree of metrics, listed parents first */
    uint32_t mode;     /* of the events that it takes: see event_key.h */
    uint32_t facts;    /* a checksum of the values of the notes and facts that it uses */
    bool is_rate;      /* it is EVENT_per_second, and named after the event's spelling */
    bool uses_facts;   /* it depends on a note, or on the machine */
};

/* An event or a metric that a frame shows, if its cell is present. */
struct pt_frame_row {
    const char *name, *unit;
    const struct pt_cell *cell;
    const struct pt_event *event;      /* NULL for a metric */
    const struct pt_metric *metric;    /* NULL for an event */
    uint32_t id;                       /* what it counts, and which repeat of that: see row_id.h */
    const struct pt_frame_row *beside; /* of a metric: the event that it goes with, or NULL */
    const struct pt_frame_row *next_metric; /* of those that go with this event, or with `beside` */
};

static inline bool pt_row_is_context(const struct pt_frame_row *row)
{
    return row->event && row->event->flags & PT_EVENT_CONTEXT;
}

/* As the column `kind` has it. */
static inline const char *pt_row_kind(const struct pt_frame_row *row)
{
    return pt_row_is_context(row) ? "context" : row->event ? "event" : "metric";
}

/* Whether its values add up over time. Metrics and levels do not. */
static inline bool pt_row_adds_up(const struct pt_frame_row *row)
{
    return row->event && !(row->event->flags & PT_EVENT_GAUGE);
}

/* Borrowed for the length of the call that gives it. */
struct pt_frame {
    uint32_t run;      /* from 1; 0 for a mean or a sum over runs */
    uint32_t runs;     /* how many went into it */
    const char *phase; /* "" before the first mark; NULL unless rows are by phase or interval */
    const char *scope;
    const char *case_name; /* of a benchmark, whose cases are never averaged; or NULL */
    struct pt_place place; /* the ids that the scope has; `cpu_count` is its number of CPUs */
    bool is_others;        /* it is the sum of the scopes that --top leaves out */
    bool unplaced;         /* it has the series that the query's scope cannot place */

    bool has_time;
    bool whole_run;     /* no window, phase or time range narrows it */
    bool unfinished;    /* the recording of its run stops early; only known in totals */
    bool has_gap;       /* time that may belong to it was lost, and is not in `duration_ns` */
    uint32_t incident;  /* the kind of one that has a reason and overlaps it, or 0 */
    bool on_clock;      /* it is part of a host's timeline, and is shown with the wall clock */
    uint32_t stretches; /* in a sum over a timeline: how many runs went into it; else 0 */
    const char *host;   /* NULL if unknown, or if there are several */
    uint64_t epoch_ns;  /* the wall clock at time 0; 0 if unknown, or in a mean or a sum of hosts */
    uint64_t start_ns, end_ns;
    uint64_t duration_ns;      /* without gaps, pauses and other phases */
    uint64_t intervals;        /* over time: how many it adds up, a gap being one */
    double duration_stddev_ns; /* in a mean; else, or if unknown, negative */

    const struct pt_schema
        *schema; /* the run's latest; of a mean, the last run's, or its case's first */
    /* An event keeps its index through a whole replay. A metric does so within a run. */
    size_t event_count, metric_count;
    const struct pt_event *events;
    struct {
        const uint32_t *at;
        size_t len;
    } used_events; /* by rising index; the cells of the others are absent */
    const struct pt_metric *metrics;
    const struct pt_cell *event_cells, *metric_cells;

    /* The events that its run shows, and then the metrics. Only a frame that is sent has them. */
    struct {
        const struct pt_frame_row *at;
        size_t len;
    } rows;
    struct pt_row_ids *ids; /* what numbered them */
};

struct pt_frame_sink {
    struct pt_error *(*put)(void *context, const struct pt_frame *frame);
    void *context;
};

enum pt_announcement_kind {
    PT_RUN_BEGINS,
    PT_INTERVAL_COUNTED,
    PT_INTERVAL_PAUSED,
    PT_INTERVAL_LOST, /* a gap */
    PT_SEGMENT_ENDS,  /* the schema now has all its facts and incidents */
};

/*
 * It comes as soon as the input shows it, and so ahead of the frames, which wait for their window
 * to end: even the last frames of a run follow the beginning of the next. Intervals are those that
 * were recorded in the time range, whatever the windows. All is borrowed.
 */
struct pt_announcement {
    enum pt_announcement_kind kind;
    uint32_t run; /* from 1 */
    const struct pt_schema *schema;
    uint64_t start_ns, end_ns; /* of an interval; a segment ends with its last snapshot, or at 0 */
    const char *phase;         /* of an interval; NULL before the first mark, and in a gap */
    bool on_clock;             /* as in its run's frames */
};

struct pt_listener {
    struct pt_error *(*hear)(void *context, const struct pt_announcement *announcement);
    void *context;
    bool each_interval; /* else neighbours that are alike may be announced as one */
};
