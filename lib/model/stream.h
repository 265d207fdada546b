/*
 * Every input is a source of records, and every consumer a sink. The records come as segments:
 * BEGIN, any number of SNAPSHOT and SAMPLES, then END, even where the input was cut short.
 */
#pragma once

#include "lib/base/input.h"
#include "lib/model/sample.h"
#include "lib/model/schema.h"
#include "lib/model/snapshot.h"
#include "lib/model/subtotal.h"

enum pt_record_kind {
    PT_RECORD_NONE, /* the input is over */
    PT_RECORD_BEGIN,
    PT_RECORD_SNAPSHOT,
    PT_RECORD_SAMPLES, /* not ordered against snapshots */
    PT_RECORD_END,
};

/*
 * Stands for the readings of a snapshot that comes without them. Its states are those of the
 * snapshot before, and each of its readings is at least what it was there, and below 2^63. So one
 * snapshot's readings are enough to add up all the deferred intervals before it.
 */
struct pt_deferred {
    /*
     * Sets the count, readings and states of `snapshot`, until the next call or record. Unless it
     * ends a batch, a snapshot can still be asked for during the next record, before that one is.
     */
    struct pt_error *(*fetch)(void *context, uint32_t position, struct pt_snapshot *snapshot);
    void *context;
    uint32_t position;
    uint32_t intervals; /* that the snapshot stands for; more than 1 only with the hint `merges` */
    bool ends_batch;    /* fetching it usually costs next to nothing */
};

/* All of it is borrowed until the next record. */
struct pt_record {
    enum pt_record_kind kind;
    /* At one address from BEGIN to END. It may have grown: see its `revision`. */
    const struct pt_schema *schema;
    struct pt_snapshot snapshot;
    const struct pt_sample *samples;
    size_t sample_count;
    /* Only with the hint `groups`: the snapshot has no readings, and this is its interval. */
    const struct pt_subtotal *subtotals;
    const struct pt_deferred *deferred; /* only with the hint `defers` */
    bool rotated;                       /* in BEGIN: record --rotate wrote the segment */
};

/* How a number in `perf stat` output is written. */
enum pt_decimal_mark {
    PT_DECIMAL_DETECT,
    PT_DECIMAL_POINT,
    PT_DECIMAL_COMMA,
};

/* Zeroed, it asks for everything. */
struct pt_read_options {
    struct pt_log log;
    enum pt_decimal_mark decimal_mark;
    /* Set, it follows a growing file: called at its end, it returns true to look again. */
    bool (*wait)(void *context);
    void *wait_context;
    struct pt_pipe_wait pipe_wait;
    bool prompt_ends; /* a run ends without waiting to see whether damage follows it */

    /* Hints, which a source may ignore. What it leaves out is never taken for damage. */
    bool skip_snapshots, skip_samples;
    uint64_t from_ns, until_ns; /* nothing wholly outside is needed; `until_ns` 0 is the end */
    bool dated;                 /* those two are on the wall clock, since 1970 */
    bool first_interval;        /* the first interval of a run without an id is needed */
    /* The reading and state of a series that this turns down may be anything. */
    bool (*wants)(void *context, const struct pt_schema *schema, uint32_t series);
    /*
     * If this gives a grouping, which lasts until the schema changes, the source may scale and add
     * up each interval itself. Unless the readings are `deferred` too, it then gives a base before
     * the next snapshot that has readings.
     */
    bool (*groups)(void *context, bool deferred, struct pt_grouping *grouping);
    /* If this agrees, the source may defer the readings of a batch of so many intervals. */
    bool (*defers)(void *context, uint32_t intervals, uint64_t duration_ns);
    /*
     * Comes with `defers`. Deferred intervals that end before the time that this gives may come as
     * one, if they have the flags and the phase of the latest snapshot, and no context.
     */
    uint64_t (*merges)(void *context);
    /* If this turns it down, snapshots may come without their context. */
    bool (*wants_context)(void *context, const struct pt_schema *schema);
    void *context; /* of those five */
};

/* A `wants` for a reader that needs only the times. */
bool pt_wants_no_series(void *context, const struct pt_schema *schema, uint32_t series);

/* What a source has found out so far. */
struct pt_health {
    const char *format;               /* "perftape", "perf.data", "perf stat" */
    uint64_t bytes_read, bytes_total; /* the total is 0 for a pipe */
    uint64_t snapshots; /* with those that the hints let it pass over, but no base or gap */
    uint64_t damaged;   /* stretches that were skipped */
    bool unfinished;
};

/* Implementations embed this as their first member. */
struct pt_source {
    /* Damage is a warning, and counted in `health`. After an error, only destroy it. */
    struct pt_error *(*next)(struct pt_source *source, struct pt_record *record);
    void (*destroy)(struct pt_source *source);
    struct pt_health health;
};

struct pt_sink {
    /* PT_RECORD_NONE finishes the output. After an error, only destroy it. */
    struct pt_error *(*put)(struct pt_sink *sink, const struct pt_record *record);
    void (*destroy)(struct pt_sink *sink);
};

/* Both accept NULL. */
void pt_source_destroy(struct pt_source *source);
void pt_sink_destroy(struct pt_sink *sink);
/* Puts every record, with the closing PT_RECORD_NONE. */
struct pt_error *pt_copy_records(struct pt_source *source, struct pt_sink *sink);
