#include "lib/pmu/arm_generic.h"

#include "lib/pmu/generic.h"
#include "lib/pmu/terms.h"

#include <string.h>

/*
 * Each generic name, and an event that the kernel counts for it. The first that a PMU has is taken.
 * Apple's PMUs use the generic names themselves.
 */
static const char *const names[][2] = {
    {"cycles", "cpu_cycles"},
    {"cycles", "cycles"},
    {"instructions", "inst_retired"},
    {"instructions", "instructions"},
    {"cache-references", "l1d_cache"},
    {"cache-misses", "l1d_cache_refill"},
    {"branches", "br_retired"},
    {"branches", "pc_write_retired"},
    {"branch-misses", "br_mis_pred"},
    {"bus-cycles", "bus_cycles"},
    {"stalled-cycles-frontend", "stall_frontend"},
    {"stalled-cycles-backend", "stall_backend"},
    {"L1-dcache-loads", "l1d_cache"},
    {"L1-dcache-load-misses", "l1d_cache_refill"},
    {"L1-icache-loads", "l1i_cache"},
    {"L1-icache-load-misses", "l1i_cache_refill"},
    {"LLC-loads", "ll_cache_rd"},
    {"LLC-load-misses", "ll_cache_miss_rd"},
    {"dTLB-loads", "l1d_tlb"},
    {"dTLB-load-misses", "l1d_tlb_refill"},
    {"iTLB-loads", "l1i_tlb"},
    {"iTLB-load-misses", "l1i_tlb_refill"},
    {"branch-loads", "br_pred"},
    {"branch-load-misses", "br_mis_pred"},
};

static const char *find_alias(const struct pt_pmu *pmu, const struct perf_event_attr *attr)
{
    for (size_t i = 0; i < PT_COUNT(names); i++) {
        struct pt_generic event;
        const char *alias = pt_pmu_alias(pmu, names[i][1]);
        if (alias && pt_generic_find(names[i][0], &event) && event.type == attr->type &&
            (event.config | (uint64_t)pmu->type << 32) == attr->config)
            return alias;
    }
    return NULL;
}

struct pt_error *pt_arm_generic_replace(struct pt_event_list *list, struct pt_instance *instance,
                                        bool *replaced)
{
    *replaced = false;
    PT_EACH (pmu, &list->sysfs->pmus) {
        const char *alias =
            strcmp(pmu->name, instance->pmu) ? NULL : find_alias(pmu, &instance->attr);
        if (!alias)
            continue;
        struct pt_choice choice = {pmu, .attr.type = pmu->type};
        PT_TRY(pt_apply_alias(list->sysfs, &choice, alias, &(pt_terms){0}));
        instance->attr.type = choice.attr.type;
        instance->attr.config = choice.attr.config;
        *replaced = true;
    }
    return NULL;
}
