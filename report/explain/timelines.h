/*
 * Keeps every series over time, for each timeline: a run, or on the wall clock the runs that follow
 * one another on a host. Memory is bounded, so a long input gets coarser slots.
 */
#pragma once

#include "lib/replay/replay.h"
#include "lib/series/pace.h"
#include "report/explain/result.h"

/* Set `result`, and zero the rest. */
struct timelines {
    struct explain_result *result;
    PT_VEC(uint32_t) of_run; /* from run 1; PT_NONE past the limit */
    pt_strings scope_labels; /* by the scope of a row's id */
    uint32_t runs_left_out;
    struct pt_pace counts_pace, context_pace;
};

void timelines_deinit(struct timelines *timelines);
/* Call it when a run begins. */
struct pt_error *timelines_begin_run(struct timelines *timelines,
                                     const struct pt_announcement *announcement);
/* For each frame of the first pass: on the clock, a run's first one decides its timeline. */
struct pt_error *timelines_admit(struct timelines *timelines, const struct pt_frame *frame);
/* The frame's timeline, and its time there; or PT_NONE. */
uint32_t timelines_locate(const struct timelines *timelines, const struct pt_frame *frame,
                          struct pt_span *span);
/* Frame sinks, for a struct timelines. */
struct pt_error *timelines_add_counts(void *timelines, const struct pt_frame *frame);
struct pt_error *timelines_add_context(void *timelines, const struct pt_frame *frame);
