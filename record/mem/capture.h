/*
 * Memory sampling, for --mem and --mem-event. A capture opens sampling events, empties their ring
 * buffers, and has lib/mem turn the kernel's records into samples for the recording.
 *
 * A capture lasts for one run:
 *
 *   open, begin, enable, then drain at every tick and whenever a descriptor is ready;
 *   to change segment: drain, END, BEGIN with the new schema, begin;
 *   in the end: disable, drain with `last`, END, close.
 *
 * All but the opening accept a NULL capture, and then do nothing.
 */
#pragma once

#include "lib/base/options.h"
#include "lib/model/stream.h"
#include "record/mem/breakpoints.h"

/* Zeroed, it asks for nothing. */
struct mem_request {
    bool hardware;     /* --mem */
    uint64_t ldlat;    /* --ldlat, or 0 */
    pt_strings events; /* --mem-event */
    uint64_t period;   /* --mem-period, or 0 */
};

struct pt_option_group mem_option_group(struct mem_request *request);
void mem_request_deinit(struct mem_request *request);

/* With no child, pids or tids, all that runs on the CPUs is sampled. The lists are only read. */
struct mem_target {
    int child;          /* a command that is held, or 0 */
    pt_ints pids, tids; /* running already; a pid stands for all its threads */
    pt_ints cpus;       /* empty for all */
    pt_ints cgroup_fds; /* narrows sampling of CPUs to these */
    bool inherit;
    bool enable_on_exec; /* only for `child` */
    struct mem_program program;
};

struct mem_capture;

/* Opens it disabled, or gives NULL if nothing is requested. `kernel` is borrowed. */
struct pt_error *mem_capture_open(struct pt_kernel *kernel, const struct mem_request *request,
                                  const struct mem_target *target, const struct pt_log *log,
                                  struct mem_capture **capture);
void mem_capture_close(struct mem_capture *capture);
/* From now on samples refer to `schema`, which is borrowed and grows. Call it for each segment. */
void mem_capture_begin(struct mem_capture *capture, struct pt_schema *schema);
/* Whether the schema's tables are filling up, so that a new segment should begin. */
bool mem_capture_wants_segment(const struct mem_capture *capture);
struct pt_error *mem_capture_enable(struct mem_capture *capture, bool on);
/* To poll for POLLIN, which means that a ring is filling up; -1 for a NULL capture. */
int mem_capture_fd(const struct mem_capture *capture);
/*
 * Puts PT_RECORD_SAMPLES records. `origin_ns` is the run's time 0 on the kernel's clock. The newest
 * samples wait for the next call, so that all CPUs can be put in order, unless it is the `last`.
 */
struct pt_error *mem_capture_drain(struct mem_capture *capture, uint64_t origin_ns, bool last,
                                   struct pt_sink *sink);
