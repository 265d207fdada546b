#include "lib/replay/c2c.h"

/* The bits of the kernel's perf_mem_data_src. Older headers lack some of them. */
#define BIT(number) (1ULL << (number))
#define OP_LOAD BIT(1)
#define OP_STORE BIT(2)
#define LEVEL_NA BIT(5)
#define LEVEL_HIT BIT(6)
#define LEVEL_MISS BIT(7)
#define LEVEL_L1 BIT(8)
#define LEVEL_FILL_BUFFER BIT(9)
#define LEVEL_L2 BIT(10)
#define LEVEL_L3 BIT(11)
#define LEVEL_LOCAL_RAM BIT(12)
#define LEVEL_REMOTE_RAM (BIT(13) | BIT(14))
#define LEVEL_REMOTE_CACHE (BIT(15) | BIT(16))
#define LEVEL_IO BIT(17)
#define LEVEL_UNCACHED BIT(18)
#define SNOOP_HIT BIT(21)
#define SNOOP_HITM BIT(23)
#define LOCKED BIT(25)
#define REMOTE BIT(37)
#define SNOOP_PEER BIT(39)
#define BLOCKED_BY_DATA BIT(41)
#define BLOCKED_BY_ADDRESS BIT(42)
#define HOPS (7ULL << 43)

#define ONE(field) BIT(2 * PT_C2C_##field)

static pt_c2c_access when(uint64_t condition, pt_c2c_access access)
{
    return condition ? access : 0;
}

static pt_c2c_access decode_hit(uint64_t source, bool remote)
{
    pt_c2c_access peer = when(source & SNOOP_PEER, ONE(LCL_PEER) + ONE(TOT_PEER));
    pt_c2c_access last_level = source & SNOOP_HITM ? ONE(LCL_HITM) + ONE(TOT_HITM) : ONE(LD_LLCHIT);
    pt_c2c_access state = source & SNOOP_HIT ? ONE(LD_SHARED) : ONE(LD_EXCL);
    return when(source & LEVEL_UNCACHED, ONE(LD_UNCACHE)) + when(source & LEVEL_IO, ONE(LD_IO)) +
           when(source & LEVEL_FILL_BUFFER, ONE(LD_FBHIT)) +
           when(source & LEVEL_L1, ONE(LD_L1HIT)) + when(source & LEVEL_L2, ONE(LD_L2HIT) + peer) +
           when(source & LEVEL_L3, last_level + peer) +
           when(source & LEVEL_LOCAL_RAM, ONE(LCL_DRAM) + state) +
           when(source & LEVEL_REMOTE_RAM || remote, ONE(RMT_DRAM) + state);
}

static pt_c2c_access decode_remote_cache(uint64_t source)
{
    if (source & SNOOP_HIT)
        return ONE(RMT_HIT);
    if (source & SNOOP_HITM)
        return ONE(RMT_HITM) + ONE(TOT_HITM);
    return when(source & SNOOP_PEER, ONE(RMT_HIT) + ONE(RMT_PEER) + ONE(TOT_PEER));
}

static pt_c2c_access decode_load(uint64_t source)
{
    bool remote = (source & (REMOTE | HOPS)) == REMOTE;
    return when(source & LEVEL_HIT, decode_hit(source, remote)) +
           when(source & LEVEL_REMOTE_CACHE || remote, decode_remote_cache(source)) +
           when(source & LEVEL_MISS, ONE(LD_MISS));
}

static pt_c2c_access decode_store(uint64_t source)
{
    pt_c2c_access hit =
        when(source & LEVEL_UNCACHED, ONE(ST_UNCACHE)) + when(source & LEVEL_L1, ONE(ST_L1HIT));
    return when(source & LEVEL_HIT, hit) +
           when(source & LEVEL_MISS && source & LEVEL_L1, ONE(ST_L1MISS)) +
           when(source & LEVEL_NA, ONE(ST_NA));
}

pt_c2c_access pt_c2c_decode(uint64_t source, uint64_t address, bool mapped)
{
    pt_c2c_access access = ONE(NR_ENTRIES) + when(source & LOCKED, ONE(LOCKS)) +
                           when(source & BLOCKED_BY_DATA, ONE(BLK_DATA)) +
                           when(source & BLOCKED_BY_ADDRESS, ONE(BLK_ADDR));
    pt_c2c_access nomap = when(!mapped, ONE(NOMAP));
    if (source & OP_LOAD)
        return access + ONE(LOAD) + (address ? decode_load(source) + nomap : ONE(LD_NOADRS));
    if (source & OP_STORE)
        return access + ONE(STORE) + (address ? decode_store(source) + nomap : ONE(ST_NOADRS));
    return access + ONE(NOPARSE);
}

void pt_c2c_add(struct pt_c2c_stats *stats, pt_c2c_access access, uint64_t samples)
{
    for (; access; access &= access - 1) {
        int bit = __builtin_ctzll(access);
        stats->of[bit / 2] += samples << bit % 2;
    }
}

static const char *const words[PT_C2C_FIELDS][2] = {
    [PT_C2C_NR_ENTRIES] = {"nr_entries", "samples"},
    [PT_C2C_LOCKS] = {"locks", "locked accesses"},
    [PT_C2C_STORE] = {"store", "stores"},
    [PT_C2C_ST_UNCACHE] = {"st_uncache", "stores to uncacheable memory"},
    [PT_C2C_ST_NOADRS] = {"st_noadrs", "stores without an address"},
    [PT_C2C_ST_L1HIT] = {"st_l1hit", "stores that hit L1"},
    [PT_C2C_ST_L1MISS] = {"st_l1miss", "stores that missed L1"},
    [PT_C2C_ST_NA] = {"st_na", "stores to an unknown level"},
    [PT_C2C_LOAD] = {"load", "loads"},
    [PT_C2C_LD_EXCL] = {"ld_excl", "loads from DRAM, exclusive"},
    [PT_C2C_LD_SHARED] = {"ld_shared", "loads from DRAM, shared"},
    [PT_C2C_LD_UNCACHE] = {"ld_uncache", "loads from uncacheable memory"},
    [PT_C2C_LD_IO] = {"ld_io", "loads from I/O memory"},
    [PT_C2C_LD_MISS] = {"ld_miss", "loads that missed"},
    [PT_C2C_LD_NOADRS] = {"ld_noadrs", "loads without an address"},
    [PT_C2C_LD_FBHIT] = {"ld_fbhit", "loads from a fill buffer"},
    [PT_C2C_LD_L1HIT] = {"ld_l1hit", "loads from L1"},
    [PT_C2C_LD_L2HIT] = {"ld_l2hit", "loads from L2"},
    [PT_C2C_LD_LLCHIT] = {"ld_llchit", "loads from the last-level cache, without HITM"},
    [PT_C2C_LCL_HITM] = {"lcl_hitm", "loads of a line modified on this node (HITM)"},
    [PT_C2C_RMT_HITM] = {"rmt_hitm", "loads of a line modified on another node (HITM)"},
    [PT_C2C_TOT_HITM] = {"tot_hitm", "loads of a modified line, on any node (HITM)"},
    [PT_C2C_LCL_PEER] = {"lcl_peer", "loads from a peer's cache on this node"},
    [PT_C2C_RMT_PEER] = {"rmt_peer", "loads from a peer's cache on another node"},
    [PT_C2C_TOT_PEER] = {"tot_peer", "loads from a peer's cache, on any node"},
    [PT_C2C_RMT_HIT] = {"rmt_hit", "loads from another node's cache, without HITM"},
    [PT_C2C_LCL_DRAM] = {"lcl_dram", "loads from this node's DRAM"},
    [PT_C2C_RMT_DRAM] = {"rmt_dram", "loads from another node's DRAM"},
    [PT_C2C_BLK_DATA] = {"blk_data", "accesses that waited for a store's data"},
    [PT_C2C_BLK_ADDR] = {"blk_addr", "accesses that waited for a store's address"},
    [PT_C2C_NOMAP] = {"nomap", "accesses outside the known mappings"},
    [PT_C2C_NOPARSE] = {"noparse", "samples that are neither load nor store"},
};

const char *pt_c2c_name(enum pt_c2c_field field)
{
    return words[field][0];
}

const char *pt_c2c_meaning(enum pt_c2c_field field)
{
    return words[field][1];
}
