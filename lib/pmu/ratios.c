#include "lib/pmu/ratios.h"

#include "lib/model/names.h"
#include "lib/pmu/generic.h"

#include <string.h>

enum {
    TOPDOWN = 1,
    CYCLES,
    BRANCHES,
    CACHE,
    FIRST_CACHE_OPERATION,
    CACHE_AND_OPERATION = 0xffff, /* a cache event's config, without "access" or "miss" */
};

static const struct pt_ratio hardware[] = {
    [PERF_COUNT_HW_CPU_CYCLES] = {CYCLES, false},
    [PERF_COUNT_HW_INSTRUCTIONS] = {CYCLES, false},
    [PERF_COUNT_HW_STALLED_CYCLES_FRONTEND] = {CYCLES, true},
    [PERF_COUNT_HW_STALLED_CYCLES_BACKEND] = {CYCLES, true},
    [PERF_COUNT_HW_BRANCH_INSTRUCTIONS] = {BRANCHES, false},
    [PERF_COUNT_HW_BRANCH_MISSES] = {BRANCHES, false},
    [PERF_COUNT_HW_CACHE_REFERENCES] = {CACHE, false},
    [PERF_COUNT_HW_CACHE_MISSES] = {CACHE, false},
};

/* Metrics find their events by name, whatever the encoding. */
static struct pt_ratio ratio_by_name(const char *text)
{
    struct pt_name name;
    struct pt_generic event;
    pt_name_split(text, &name);
    if (!strncmp(name.base, "topdown-", strlen("topdown-")))
        return (struct pt_ratio){.key = TOPDOWN};
    if (!pt_generic_find(name.base, &event))
        return (struct pt_ratio){0};
    if (event.type == PERF_TYPE_HW_CACHE)
        return (struct pt_ratio){.key =
                                     FIRST_CACHE_OPERATION + (event.config & CACHE_AND_OPERATION)};
    bool listed = event.type == PERF_TYPE_HARDWARE && event.config < PT_COUNT(hardware);
    return listed ? hardware[event.config] : (struct pt_ratio){0};
}

struct pt_ratio pt_ratio_of(const struct pt_event_list *list, const struct pt_instance *instance)
{
    struct pt_ratio ratio = ratio_by_name(list->events.at[instance->event].event.name);
    if (ratio.key)
        ratio.key =
            ratio.key << 2 | instance->attr.exclude_user << 1 | instance->attr.exclude_kernel;
    return ratio;
}
