/*
 * Produces the records of one run. For each snapshot it reads the counters, adds the recorder's own
 * times, the context and any memory samples, and puts them to a sink. It also divides the run into
 * segments: each starts with a fresh schema and repeats the last readings, which lets the recorder
 * change file and forget threads that have ended. loop.h decides when.
 */
#pragma once

#include "lib/model/tables.h"
#include "record/context/context.h"
#include "record/context/each_process.h"
#include "record/mem/capture.h"
#include "record/targets/targets.h"
#include "record/tools.h"

enum snapshot_cause {
    SNAPSHOT_TICK,
    SNAPSHOT_EXTRA, /* between ticks */
    SNAPSHOT_LAST,
};

/* Set the first group and zero the rest. */
struct timeline {
    const struct pt_schema *common; /* what every segment starts from */
    struct pt_targets *targets;
    struct mem_capture *capture;
    struct context *context; /* or NULL */
    struct each_process each_process;
    struct tools tools;
    struct pt_sink *sink;

    /* The caller may change these. */
    bool paused;
    uint64_t missed_ticks;    /* in this segment */
    struct pt_tick_plan plan; /* of the next snapshot; its `take` is the timeline's own */
    uint64_t sampled_ticks;   /* the timeline adds those that it puts */
    uint64_t rotate_ns;       /* a snapshot from this time on will end the segment */

    struct pt_schema schemas[2], *schema; /* the next is made while the last is still there */
    size_t begun_with[PT_TABLE_COUNT];
    PT_VEC(struct pt_reading) readings;
    PT_VEC(uint8_t) states;
    uint64_t origin_ns, time_ns, own_cpu_ns;
    uint32_t phase;
};

void timeline_deinit(struct timeline *timeline);
/* Begins a segment. */
struct pt_error *timeline_begin(struct timeline *timeline);
/* Time 0 is now, which is `origin_ns` on the kernel's clock. */
void timeline_start(struct timeline *timeline, uint64_t origin_ns);
/* Reads the counters before all else. The ticks that the kernel has taken since come first. */
struct pt_error *timeline_snapshot(struct timeline *timeline, enum snapshot_cause cause);
struct pt_error *timeline_drain_samples(struct timeline *timeline, bool last);
/* Names the intervals after the last snapshot. */
struct pt_error *timeline_mark(struct timeline *timeline, const char *name);

/* Whether the segment has grown so much that it is time for another. */
bool timeline_wants_segment(const struct timeline *timeline);
/* Right after a snapshot: goes on from it in a new segment. */
struct pt_error *timeline_split(struct timeline *timeline, bool new_file);
/* Ends the last segment, with how the command ended. */
struct pt_error *timeline_end(struct timeline *timeline, const struct child *child);
