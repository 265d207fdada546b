/* What replay produces: the events and metrics of one scope over one window. */
#pragma once

#include "lib/model/schema.h"

struct pt_cell {
    bool present; /* false: there is no such row */
    bool exact;   /* the value is exactly count / 10^decimals */
    bool has_raw; /* `raw` and `enabled` are known */
    bool has_running;
    bool flagged; /* a metric that is over its threshold */
    uint8_t decimals;
    uint8_t incident; /* the kind that explains why it lacks counts, or 0 */
    enum pt_status status;
    double value;    /* finite; meaningless from PT_NOT_COUNTED on */
    double coverage; /* the share of the time that was really counted, 0 to 1 */
    pt_u128 count, raw, enabled, running;
    const char *reason; /* why a metric has no value; or else the incident's; or NULL */

    uint32_t runs;                 /* in a mean: how many; else, or if perf did not say, 0 */
    double stddev, stderr_of_mean; /* in a mean; else, or if unknown, negative */
};

#define PT_CELL(its_status)                                                                        \
    ((struct pt_cell){.present = true,                                                             \
                      .status = (its_status),                                                      \
                      .coverage = 1,                                                               \
                      .stddev = -1,                                                                \
                      .stderr_of_mean = -1})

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
    bool uses_facts;   /* it depends on a note, or on the machine */
};

/* Borrowed for the length of the call that gives it. */
struct pt_frame {
    uint32_t run;      /* from 1; 0 for a mean over runs, or a sum over hosts */
    uint32_t runs;     /* how many went into it */
    const char *phase; /* "" before the first mark; NULL unless rows are by phase or interval */
    const char *scope;
    struct pt_place place; /* the ids that the scope has; `cpu_count` is its number of CPUs */

    bool has_time;
    bool whole_run;    /* no window, phase or time range narrows it */
    bool unfinished;   /* the recording of its run stops early; only known in totals */
    uint32_t incident; /* the kind of one that has a reason and overlaps it, or 0 */
    uint64_t start_ns, end_ns;
    uint64_t duration_ns;      /* without gaps, pauses and other phases */
    double duration_stddev_ns; /* in a mean; else, or if unknown, negative */

    const struct pt_schema *schema; /* the run's latest; of a mean, the last run's */
    /* An event keeps its index through a whole replay. A metric does so within a run. */
    size_t event_count, metric_count;
    const struct pt_event *events;
    struct {
        const uint32_t *at;
        size_t len;
    } used_events; /* by rising index; the cells of the others are absent */
    const struct pt_metric *metrics;
    const struct pt_cell *event_cells, *metric_cells;
};

struct pt_frame_sink {
    struct pt_error *(*put)(void *context, const struct pt_frame *frame);
    void *context;
};
