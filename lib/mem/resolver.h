/*
 * Turns the kernel's records into samples that name their thread and mappings. It is the entry to
 * this folder, for both the recorder and the perf.data reader.
 *
 * Add decoded records in any order, release the queue up to some time, and take the samples. The
 * resolver follows forks and mappings in order of time, so it sees each address as it was when the
 * sample was taken. Only the threads, mappings and symbols that some sample hits go into the
 * schema.
 */
#pragma once

#include "lib/mem/files.h"
#include "lib/mem/queue.h"
#include "lib/mem/tasks.h"
#include "lib/model/stream.h"

/* Zeroed, it is empty. The owner may set the first three, and release `queue`. */
struct pt_resolver {
    const struct pt_log *log;
    bool has_origin;    /* otherwise the first sample sets it */
    uint64_t origin_ns; /* time 0, on the kernel's clock */

    struct pt_queue queue;
    struct pt_files files;
    struct pt_mem_tasks tasks;
    struct pt_schema *schema;
    struct pt_keys maps, symbols; /* numbered as in the schema */
    PT_VEC(struct pt_sample) samples;
    uint64_t time_ns;                   /* of the latest sample */
    uint64_t total, with_address, lost; /* samples so far */
    bool overflowed;                    /* a table of the schema was full */
};

void pt_resolver_deinit(struct pt_resolver *resolver);
/* Samples refer to `schema` from now on. It is borrowed, and must have no maps or symbols yet. */
void pt_resolver_begin(struct pt_resolver *resolver, struct pt_schema *schema);
/* Queues what pt_activity_decode gave. */
struct pt_error *pt_resolver_add(struct pt_resolver *resolver, struct pt_activity *activity,
                                 const struct pt_file_id *file);
/* A PT_RECORD_SAMPLES from what the queue has released. It is empty when that is used up. */
struct pt_error *pt_resolver_next(struct pt_resolver *resolver, struct pt_record *record);
/* Whether it is time for a new segment, because the schema's tables are filling up. */
bool pt_resolver_wants_segment(const struct pt_resolver *resolver);
