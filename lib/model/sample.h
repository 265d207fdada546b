/*
 * A sample is one memory access that the kernel reported: who made it, from which instruction, to
 * which address, and where the data came from. `c2c` is built on them.
 */
#pragma once

#include <stdint.h>

/*
 * Added to a `data_source` that names no operation. The kernel does not use this bit. Its own bit
 * for a store would make version 1.0.0 report that no load was contended.
 */
#define PT_SAMPLE_WRITE_BREAKPOINT (1ULL << 63)

struct pt_sample {
    uint64_t time_ns; /* since the start of the run; roughly in order */
    uint64_t address, ip;
    uint64_t data_source;        /* the kernel's perf_mem_data_src */
    uint32_t latency;            /* in cycles; 0 if unknown */
    int32_t cpu;                 /* or PT_ANY */
    uint32_t place;              /* its thread, as an index in the schema's `places` */
    uint32_t data_map, code_map; /* an index in the schema's `maps` plus 1, or 0 if unmapped */
};
