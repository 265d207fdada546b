/*
 * Finds tasks that worked steadily and then stopped, whether they ended or only ceased to run. A
 * small service hardly shows in the machine's totals, so each task is followed by itself. Only a
 * few numbers are kept for each, and those that never were steady are forgotten.
 */
#pragma once

#include "report/explain/timelines.h"

/* Set the first two members, and zero the rest. */
struct silence {
    struct timelines *timelines;
    explain_rows *rows; /* empty at first; it appends to them */

    size_t earlier_rows; /* those of runs that are over */
    uint32_t run, timeline;
    uint64_t interval; /* how many of the run's have begun */
    struct pt_span first, now;
    uint64_t counted_ns; /* of the run so far, without pauses and gaps */
    size_t candidates;   /* tasks that have worked often enough to be judged */
    size_t most_tasks;   /* before some are forgotten */
    struct pt_keys keys;
    PT_VEC(struct silence_task) tasks; /* for each of `keys` */
    struct pt_arena labels;            /* of `tasks` */
    struct pt_keys names;              /* of events and units */
    struct pt_buf key;
};

void silence_deinit(struct silence *silence);
/* A frame sink for each interval of each task. */
struct pt_error *silence_add(void *silence, const struct pt_frame *frame);
/* Call it after the last frame. */
struct pt_error *silence_finish(struct silence *silence);
