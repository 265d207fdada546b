#include "lib/model/coded_events.h"

#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

void pt_cache_event_print(uint64_t config, char *name, size_t size)
{
    bool miss = config >> 16;
    snprintf(name, size, "%s-%s%s", caches[config & 0xff].spellings[0],
             operations[config >> 8 & 0xff].spellings[!miss], miss ? "-misses" : "");
}

bool pt_cache_event_at(size_t index, uint64_t *config, const char **description)
{
    size_t left = index / 2;
    for (size_t cache = 0; cache < PT_COUNT(caches); cache++)
        for (size_t operation = 0; operation < PT_COUNT(operations); operation++) {
            if (!(caches[cache].operations >> operation & 1) || left--)
                continue;
            *config = cache_config(cache, operation, index % 2);
            *description = caches[cache].description;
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
bool pt_cache_event_parse(const char *name, uint64_t *config)
{
    int cache = take_word(&name, caches, PT_COUNT(caches));
    if (cache < 0)
        return false;
    int operation = take_word(&name, operations, PT_COUNT(operations));
    int result = take_word(&name, results, PT_COUNT(results));
    if (operation < 0)
        operation = take_word(&name, operations, PT_COUNT(operations));
    operation = PT_MAX(operation, 0);
    if (*name || !(caches[cache].operations >> operation & 1))
        return false;
    *config = cache_config(cache, operation, PT_MAX(result, 0));
    return true;
}

bool pt_raw_event_parse(const char *name, uint64_t *config)
{
    if (*name != 'r')
        return false;
    const char *digits = name + (strncmp(name, "r0x", 3) ? 1 : 3);
    size_t size = strspn(digits, "0123456789abcdefABCDEF");
    *config = strtoull(digits, NULL, 16);
    return size && size <= 16 && !digits[size];
}
