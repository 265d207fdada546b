/*
 * Corrects a sample's data source before it is classified. A recording keeps what the kernel gave,
 * which misleads in two cases. A write breakpoint's samples do not say that they are stores. AMD's
 * IBS calls a cache on this node remote, and on some CPUs also local.
 */
#pragma once

#include "lib/model/sample.h"
#include "lib/model/schema.h"

/* A zeroed one is empty. */
struct c2c_corrections {
    bool amd;
    struct pt_keys written; /* addresses that, by the command line, only write breakpoints watch */
};

void c2c_corrections_deinit(struct c2c_corrections *corrections);
/* Replaces them with those for a segment's samples. */
struct pt_error *c2c_corrections_begin(struct c2c_corrections *corrections,
                                       const struct pt_schema *schema);
uint64_t c2c_data_source(const struct c2c_corrections *corrections, const struct pt_sample *sample);
