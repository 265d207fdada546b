/*
 * Records the memory and disk traffic of each process, for --per-process. Processes come and go, so
 * these are series of the processes' own places, beside their counters. The counters also tell
 * which have run, and only those are read; the memory of the others is looked at now and then.
 * Where a process can run uncounted, as on a CPU that -C leaves out, its CPU clock tells that.
 *
 * Zeroed, it records nothing.
 */
#pragma once

#include "lib/linux/kept_file.h"
#include "lib/model/processes.h"
#include "lib/model/snapshot.h"
#include "lib/pmu/kernel.h"
#include "record/context/pace.h"

/* Set `kernel` and the period of `pace`, and zero the rest. */
struct each_process {
    struct pt_kernel *kernel;
    struct pace pace;
    struct pt_kept_files files; /* keeps none open, so that descriptors do not grow */
    bool started;
    bool counts_everything; /* the counters show each moment in which any process runs */
    uint32_t first_event;
    uint64_t time_ns, due_ns; /* of the last snapshot, and of the last at which any were read */
    uint64_t stretch_ns; /* the start of this segment or, if later, the end of the last pause */
    struct pt_processes known;           /* of this segment */
    PT_VEC(struct watched_process) list; /* for each of `known` */
    /* What was read of processes before they had a place in this segment, by pid. */
    PT_VEC(struct watched_process) earlier;
};

void each_process_deinit(struct each_process *self);
/* Adds its events to a new segment's schema, after all the others. */
struct pt_error *each_process_describe(struct each_process *self, struct pt_schema *schema);
/* Takes the readings that counts start from: of the schema's processes, or of `everything`. */
struct pt_error *each_process_start(struct each_process *self, const struct pt_schema *schema,
                                    bool everything);
/*
 * Reads what is due, and can add series. `counters` has the targets' readings. `time_ns` is as for
 * context_read().
 */
struct pt_error *each_process_read(struct each_process *self, struct pt_schema *schema,
                                   const struct pt_snapshot *counters,
                                   enum context_occasion occasion, uint64_t time_ns);
/* The arrays have an item for each of the schema's series. */
void each_process_fill(const struct each_process *self, struct pt_reading *readings,
                       uint8_t *states);
