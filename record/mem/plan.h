/*
 * Chooses the events that sample memory accesses, and their attributes. --mem means mem-loads and
 * mem-stores on Intel, and IBS on AMD; --mem-event takes any event that gives data addresses.
 * Nothing is opened here: rings.h does that.
 */
#pragma once

#include "lib/pmu/events.h"
#include "record/mem/capture.h"

struct mem_sampler {
    struct perf_event_attr attr;
    const char *name;
    const pt_ints *cpus; /* empty for all */
    size_t leader;       /* the index of its group's first sampler, which may be its own */
    unsigned least_precision;
    bool may_drop_kernel; /* if the user is not allowed to see it */
    bool ibs;
};

/* Zeroed, it is empty. */
struct mem_plan {
    struct pt_event_list list;
    mem_breakpoints breakpoints;
    PT_VEC(struct mem_sampler) samplers;
    bool only_accesses; /* other instructions are sampled too, and are not wanted */
};

struct pt_error *mem_plan_init(struct mem_plan *plan, struct pt_kernel *kernel,
                               const struct mem_request *request,
                               const struct mem_program *program);
void mem_plan_deinit(struct mem_plan *plan);
/*
 * What all events of a capture have in common, so that their records can share rings. Only a write
 * breakpoint leaves out the latency and data source, so its samples are known by their size.
 */
void mem_plan_layout(struct perf_event_attr *attr);
/* What to decode a record with. `usual` is any other event that has the layout. */
const struct perf_event_attr *mem_plan_attr_of(const struct perf_event_header *record,
                                               const struct perf_event_attr *usual);
