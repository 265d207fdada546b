/*
 * What a perf.data file says about itself, apart from its samples and counts: the events, and the
 * "features", which are optional sections on the machine, the command line and so on. A regular
 * file has a header, with the features after the records. Output to a pipe sends the same things as
 * records.
 */
#pragma once

#include "format/perfdata/attrs.h"
#include "lib/mem/files.h"

/* Zeroed but for `schema` and `files`, which are borrowed and filled in, it is empty. */
struct pt_perf_description {
    struct pt_schema *schema; /* gets the facts and the CPUs */
    struct pt_files *files;   /* gets the build ids */
    struct pt_perf_attrs attrs;
    bool unfinished;    /* perf did not get to write all of the features */
    bool counts;        /* it is from `perf stat record` */
    bool cgroups;       /* the command line names some; the records do not */
    uint32_t features;  /* a bit for each that was read */
    uint32_t damaged;   /* features that made no sense */
    uint32_t cpu_count; /* present */
    uint64_t epoch_ns;  /* the wall clock when the samples' clock was 0, if known */
};

/* Reads all that is not a record, and prepares `records`. */
struct pt_error *pt_perf_header_read(struct pt_perf_description *description,
                                     struct pt_input *input, struct pt_perf_records *records);
bool pt_perf_feature_wanted(uint64_t feature);
/* Fails `body` if it makes no sense. */
struct pt_error *pt_perf_feature_read(struct pt_perf_description *description, uint64_t feature,
                                      struct pt_cursor *body);
/* Applies a PT_PERF_BUILD_ID. */
struct pt_error *pt_perf_build_id_read(struct pt_perf_description *description,
                                       struct pt_perf_record *record);
