#include "lib/pmu/generic.h"

#include <stdio.h>
#include <string.h>

#define HW(name) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##name
#define SW(name) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##name

static const struct pt_generic plain[] = {
    {"cycles", "cpu-cycles", HW(CPU_CYCLES), "CPU cycles, at the actual frequency"},
    {"instructions", NULL, HW(INSTRUCTIONS), "instructions retired"},
    {"cache-references", NULL, HW(CACHE_REFERENCES), "cache accesses, usually of the last level"},
    {"cache-misses", NULL, HW(CACHE_MISSES), "cache misses, usually of the last level"},
    {"branches", "branch-instructions", HW(BRANCH_INSTRUCTIONS), "branches retired"},
    {"branch-misses", NULL, HW(BRANCH_MISSES), "branches mispredicted"},
    {"bus-cycles", NULL, HW(BUS_CYCLES), "bus cycles"},
    {"stalled-cycles-frontend", "idle-cycles-frontend", HW(STALLED_CYCLES_FRONTEND),
     "cycles stalled in fetching and decoding"},
    {"stalled-cycles-backend", "idle-cycles-backend", HW(STALLED_CYCLES_BACKEND),
     "cycles stalled in execution"},
    {"ref-cycles", NULL, HW(REF_CPU_CYCLES), "CPU cycles, at a fixed frequency"},
    {"cpu-clock", NULL, SW(CPU_CLOCK), "time, by each CPU's clock"},
    {"task-clock", NULL, SW(TASK_CLOCK), "time for which tasks ran"},
    {"page-faults", "faults", SW(PAGE_FAULTS), "page faults"},
    {"context-switches", "cs", SW(CONTEXT_SWITCHES), "context switches"},
    {"cpu-migrations", "migrations", SW(CPU_MIGRATIONS), "moves to another CPU"},
    {"minor-faults", NULL, SW(PAGE_FAULTS_MIN), "page faults that needed no I/O"},
    {"major-faults", NULL, SW(PAGE_FAULTS_MAJ), "page faults that needed I/O"},
    {"alignment-faults", NULL, SW(ALIGNMENT_FAULTS), "unaligned accesses that the kernel fixed"},
    {"emulation-faults", NULL, SW(EMULATION_FAULTS), "instructions that the kernel emulated"},
    {"dummy", NULL, SW(DUMMY), "nothing"},
    {"bpf-output", NULL, SW(BPF_OUTPUT), "a channel for BPF programs"},
    {"cgroup-switches", NULL, SW(CGROUP_SWITCHES), "context switches to another cgroup"},
    {"duration_time", NULL, PT_TYPE_TOOL, PT_TOOL_DURATION, "elapsed time"},
    {"user_time", NULL, PT_TYPE_TOOL, PT_TOOL_USER_TIME, "CPU time in user space"},
    {"system_time", NULL, PT_TYPE_TOOL, PT_TOOL_SYSTEM_TIME, "CPU time in the kernel"},
};

enum {
    SPELLINGS = 4,
    LOAD = 1 << PERF_COUNT_HW_CACHE_OP_READ,
    STORE = 1 << PERF_COUNT_HW_CACHE_OP_WRITE,
    PREFETCH = 1 << PERF_COUNT_HW_CACHE_OP_PREFETCH,
};

/* The three tables are in the order of the kernel's numbers. */
struct word {
    const char *spellings[SPELLINGS];
    unsigned operations; /* those that a cache has */
    const char *description;
};

static const struct word caches[] = {
    {{"L1-dcache", "l1-d", "l1d", "L1-data"}, LOAD | STORE | PREFETCH, "level 1 data cache"},
    {{"L1-icache", "l1-i", "l1i", "L1-instruction"}, LOAD | PREFETCH, "level 1 instruction cache"},
    {{"LLC", "L2"}, LOAD | STORE | PREFETCH, "last-level cache"},
    {{"dTLB", "d-tlb", "Data-TLB"}, LOAD | STORE | PREFETCH, "data TLB"},
    {{"iTLB", "i-tlb", "Instruction-TLB"}, LOAD, "instruction TLB"},
    {{"branch", "bpu", "btb", "bpc"}, LOAD, "branch predictor"},
    {{"node"}, LOAD | STORE | PREFETCH, "memory of the local node"},
};
static const struct word operations[] = {
    {.spellings = {"load", "loads", "read"}},
    {.spellings = {"store", "stores", "write"}},
    {.spellings = {"prefetch", "prefetches", "speculative-read", "speculative-load"}},
};
static const struct word results[] = {
    {.spellings = {"refs", "Reference", "ops", "access"}},
    {.spellings = {"misses", "miss"}},
};

static uint64_t cache_config(uint64_t cache, uint64_t operation, uint64_t result)
{
    return cache | operation << 8 | result << 16;
}

bool pt_generic_at(size_t index, char room[PT_GENERIC_NAME_BYTES], struct pt_generic *event)
{
    if (index < PT_COUNT(plain)) {
        *event = plain[index];
        return true;
    }
    index -= PT_COUNT(plain);
    size_t miss = index % 2, left = index / 2;
    for (size_t cache = 0; cache < PT_COUNT(caches); cache++)
        for (size_t operation = 0; operation < PT_COUNT(operations); operation++) {
            if (!(caches[cache].operations >> operation & 1) || left--)
                continue;
            snprintf(room, PT_GENERIC_NAME_BYTES, "%s-%s%s", caches[cache].spellings[0],
                     operations[operation].spellings[!miss], miss ? "-misses" : "");
            *event = (struct pt_generic){room, NULL, PERF_TYPE_HW_CACHE,
                                         cache_config(cache, operation, miss),
                                         caches[cache].description};
            return true;
        }
    return false;
}

/* The index of the word that `*text` starts with, which is then skipped with its dash; or -1. */
static int take_word(const char **text, const struct word *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < SPELLINGS && words[i].spellings[k]; k++) {
            size_t size = strlen(words[i].spellings[k]);
            if (strncasecmp(*text, words[i].spellings[k], size) != 0)
                continue;
            const char *rest = *text + size;
            bool dash = *rest == '-' && rest[1];
            if (dash || !*rest) {
                *text = rest + dash;
                return (int)i;
            }
        }
    return -1;
}

/* The operation and the result may come in either order, or be left out. */
static bool find_cache(const char *name, uint64_t *config)
{
    int cache = take_word(&name, caches, PT_COUNT(caches));
    int operation = take_word(&name, operations, PT_COUNT(operations));
    int result = take_word(&name, results, PT_COUNT(results));
    if (operation < 0)
        operation = take_word(&name, operations, PT_COUNT(operations));
    operation = PT_MAX(operation, 0);
    if (cache < 0 || *name || !(caches[cache].operations >> operation & 1))
        return false;
    *config = cache_config(cache, operation, PT_MAX(result, 0));
    return true;
}

static bool find_raw(const char *name, uint64_t *config)
{
    if (*name != 'r')
        return false;
    const char *digits = name + (strncmp(name, "r0x", 3) ? 1 : 3);
    size_t size = strspn(digits, "0123456789abcdefABCDEF");
    *config = strtoull(digits, NULL, 16);
    return size && size <= 16 && !digits[size];
}

bool pt_generic_find(const char *name, struct pt_generic *event)
{
    for (const struct pt_generic *row = plain; row < plain + PT_COUNT(plain); row++)
        if (!strcasecmp(name, row->name) || (row->alias && !strcasecmp(name, row->alias))) {
            *event = *row;
            return true;
        }
    event->type = PERF_TYPE_HW_CACHE;
    if (find_cache(name, &event->config))
        return true;
    event->type = PERF_TYPE_RAW;
    return find_raw(name, &event->config);
}

const char *pt_generic_unit(uint32_t type, uint64_t config)
{
    bool clock = config == PERF_COUNT_SW_CPU_CLOCK || config == PERF_COUNT_SW_TASK_CLOCK;
    return type == PT_TYPE_TOOL ? "ns" : type == PERF_TYPE_SOFTWARE && clock ? "msec" : "";
}

bool pt_generic_name(uint32_t type, uint64_t config, struct pt_buf *name)
{
    char room[PT_GENERIC_NAME_BYTES];
    struct pt_generic event;
    for (size_t i = 0; type != PT_TYPE_TOOL && pt_generic_at(i, room, &event); i++)
        if (event.type == type && event.config == config) {
            pt_buf_puts(name, event.name);
            return true;
        }
    return false;
}
