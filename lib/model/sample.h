/* One sampled memory access. */
#pragma once

#include <stdint.h>

struct pt_sample {
    uint64_t time_ns; /* since the start of the run; roughly in order */
    uint64_t address, ip;
    uint64_t data_source;        /* the kernel's perf_mem_data_src */
    uint32_t latency;            /* in cycles; 0 if unknown */
    int32_t cpu;                 /* or PT_ANY */
    uint32_t place;              /* its thread, as an index in the schema's `places` */
    uint32_t data_map, code_map; /* an index in the schema's `maps` plus 1, or 0 if unmapped */
};
