/*
 * Counts memory samples by kind, with the fields that perf c2c has: loads and stores, the cache
 * level that served them, and so on. A sample is decoded once, into what it adds to each field.
 * That is then added to its cache line, to its offset and to the totals.
 */
#pragma once

#include "lib/base/error.h"

enum pt_c2c_field {
    PT_C2C_NR_ENTRIES,
    PT_C2C_LOCKS,
    PT_C2C_STORE,
    PT_C2C_ST_UNCACHE,
    PT_C2C_ST_NOADRS,
    PT_C2C_ST_L1HIT,
    PT_C2C_ST_L1MISS,
    PT_C2C_ST_NA,
    PT_C2C_LOAD,
    PT_C2C_LD_EXCL,
    PT_C2C_LD_SHARED,
    PT_C2C_LD_UNCACHE,
    PT_C2C_LD_IO,
    PT_C2C_LD_MISS,
    PT_C2C_LD_NOADRS,
    PT_C2C_LD_FBHIT,
    PT_C2C_LD_L1HIT,
    PT_C2C_LD_L2HIT,
    PT_C2C_LD_LLCHIT,
    PT_C2C_LCL_HITM,
    PT_C2C_RMT_HITM,
    PT_C2C_TOT_HITM,
    PT_C2C_LCL_PEER,
    PT_C2C_RMT_PEER,
    PT_C2C_TOT_PEER,
    PT_C2C_RMT_HIT,
    PT_C2C_LCL_DRAM,
    PT_C2C_RMT_DRAM,
    PT_C2C_BLK_DATA,
    PT_C2C_BLK_ADDR,
    PT_C2C_NOMAP,
    PT_C2C_NOPARSE,
    PT_C2C_FIELDS
};

struct pt_c2c_stats {
    uint64_t of[PT_C2C_FIELDS];
};

/* What one sample adds to each field, two bits to a field: some count twice. */
typedef uint64_t pt_c2c_access;

/* `mapped`: both the data and the instruction lie in known mappings. */
pt_c2c_access pt_c2c_decode(uint64_t data_source, uint64_t address, bool mapped);
void pt_c2c_add(struct pt_c2c_stats *stats, pt_c2c_access access, uint64_t samples);

static inline unsigned pt_c2c_count(pt_c2c_access access, enum pt_c2c_field field)
{
    return access >> 2 * field & 3;
}

/* The loads that took their line from another core's cache. */
static inline uint64_t pt_c2c_contended(const struct pt_c2c_stats *stats)
{
    return stats->of[PT_C2C_TOT_HITM] + stats->of[PT_C2C_TOT_PEER];
}

/* There are samples, but none has a cache level, as with breakpoints. Then a zero means nothing. */
static inline bool pt_c2c_is_blind(const struct pt_c2c_stats *stats)
{
    uint64_t without_level = stats->of[PT_C2C_NOPARSE] + stats->of[PT_C2C_ST_NA];
    return without_level && without_level == stats->of[PT_C2C_NR_ENTRIES];
}

/* perf's name for the field, such as "lcl_hitm"; and what it counts, for people. */
const char *pt_c2c_name(enum pt_c2c_field field);
const char *pt_c2c_meaning(enum pt_c2c_field field);
