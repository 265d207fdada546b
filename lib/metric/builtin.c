#include "lib/metric/builtin.h"

#define RATE(name, event, unit, what)                                                              \
    {                                                                                              \
        name, "1e9 * " event " / cpu_time", 1, unit, "/sec", what " per second of CPU time",       \
            .groups = "Default"                                                                    \
    }

#define MISS_RATE(name, misses, accesses, what, group)                                             \
    {                                                                                              \
        name, misses " / " accesses, 100, "%", "% of all " what,                                   \
            "The share of " what " that missed", name " > 0.05", .groups = (group)                 \
    }

#define LEVEL_1(name, expression, label, limit, description)                                       \
    {                                                                                              \
        name, expression, 100, "%", "% " label, description, name " > " limit,                     \
            .groups = "TopdownL1"                                                                  \
    }

#define LEVEL_2(name, expression, label, threshold, parent, event, description)                    \
    {                                                                                              \
        name, expression, 100, "%", "% " label, description, name " > " threshold,                 \
            "TopdownL2;" parent "_group", parent, event                                            \
    }

/* The second is for the events of cores before Ice Lake. */
#define BY_AGE(recent, old) recent " if has_event(topdown-total-slots) < 1 else " old

static const struct pt_builtin builtins[] = {
    {"cpu_time", .expression = "cpu-clock if has_event(cpu-clock) & (#target_cpu | "
                               "has_event(task-clock) < 1) else task-clock"},
    {"CPUs_utilized", "cpu_time / (duration_time * 1e9)", 1, "CPUs", "CPUs utilized",
     "CPU time over elapsed time", .groups = "Default"},
    RATE("cs_per_second", "context-switches", "cs/sec", "Context switches"),
    RATE("migrations_per_second", "cpu-migrations", "migrations/sec", "Moves between CPUs"),
    RATE("page_faults_per_second", "page-faults", "faults/sec", "Page faults"),
    {"cycles_frequency", "cycles / cpu_time", 1, "GHz", "GHz", "Cycles per nanosecond of CPU time",
     .groups = "Default"},
    {"insn_per_cycle", "instructions / cycles", 1, "", "insn per cycle", "Instructions per cycle",
     "insn_per_cycle < 1", .groups = "Default"},
    {"stalled_cycles_per_instruction",
     "max(stalled-cycles-frontend, stalled-cycles-backend) / instructions", 1, "",
     "stalled cycles per insn", "Stalled cycles per instruction, at the end that stalls more",
     .groups = "Default", .beside = "instructions"},
    {"frontend_cycles_idle", "stalled-cycles-frontend / cycles", 1, "", "frontend idle per cycle",
     "The fraction of cycles stalled in the front end", "frontend_cycles_idle > 0.1",
     .groups = "Default"},
    {"backend_cycles_idle", "stalled-cycles-backend / cycles", 1, "", "backend idle per cycle",
     "The fraction of cycles stalled in the back end", "backend_cycles_idle > 0.2",
     .groups = "Default"},
    {"branch_frequency", "1000 * branches / cpu_time", 1, "M/sec", "M/sec",
     "Millions of branches per second of CPU time", .groups = "Default"},
    MISS_RATE("branch_miss_rate", "branch-misses", "branches", "branches", "Default"),
    MISS_RATE("cache_miss_rate", "cache-misses", "cache-references", "cache refs", "Cache"),
    MISS_RATE("l1d_miss_rate", "L1-dcache-load-misses", "L1-dcache-loads", "L1-dcache accesses",
              "Cache"),
    MISS_RATE("l1i_miss_rate", "L1-icache-load-misses", "L1-icache-loads", "L1-icache accesses",
              "Cache"),
    MISS_RATE("llc_miss_rate", "LLC-load-misses", "LLC-loads", "LL-cache accesses", "Cache"),
    MISS_RATE("l1_prefetch_miss_rate", "L1-dcache-prefetch-misses", "L1-dcache-prefetches",
              "L1 prefetches", "Cache"),
    MISS_RATE("dtlb_miss_rate", "dTLB-load-misses", "dTLB-loads", "dTLB cache accesses", "TLB"),
    MISS_RATE("itlb_miss_rate", "iTLB-load-misses", "iTLB-loads", "iTLB cache accesses", "TLB"),

    {"topdown_slots",
     .expression = BY_AGE("topdown-retiring + topdown-bad-spec + topdown-fe-bound + "
                          "topdown-be-bound",
                          "topdown-total-slots")},
    LEVEL_1("tma_retiring",
            "(" BY_AGE("topdown-retiring", "topdown-slots-retired") ") / topdown_slots", "retiring",
            "0.7", "Issue slots that did useful work"),
    LEVEL_1("tma_bad_speculation",
            "(" BY_AGE("topdown-bad-spec", "topdown-slots-issued - topdown-slots-retired + "
                                           "topdown-recovery-bubbles") ") / topdown_slots",
            "bad speculation", "0.15", "Issue slots lost to work that was thrown away"),
    LEVEL_1("tma_frontend_bound",
            "(" BY_AGE("topdown-fe-bound", "topdown-fetch-bubbles") ") / topdown_slots",
            "frontend bound", "0.15", "Issue slots that the front end left empty"),
    LEVEL_1("tma_backend_bound",
            BY_AGE("topdown-be-bound / topdown_slots",
                   "(topdown_slots - topdown-slots-issued - topdown-recovery-bubbles - "
                   "topdown-fetch-bubbles) / topdown_slots"),
            "backend bound", "0.2", "Issue slots that the back end could not take"),
    LEVEL_2("tma_heavy_operations", "topdown-heavy-ops / topdown_slots", "heavy operations", "0.1",
            "tma_retiring", NULL, "Slots retiring instructions of several operations"),
    LEVEL_2("tma_light_operations", "max(0, tma_retiring - tma_heavy_operations)",
            "light operations", "0.6", "tma_retiring", "topdown-heavy-ops",
            "Slots retiring instructions of one operation"),
    LEVEL_2("tma_branch_mispredicts", "topdown-br-mispredict / topdown_slots", "branch mispredict",
            "0.1 & tma_bad_speculation > 0.15", "tma_bad_speculation", NULL,
            "Slots lost to wrongly predicted branches"),
    LEVEL_2("tma_machine_clears", "max(0, tma_bad_speculation - tma_branch_mispredicts)",
            "machine clears", "0.1 & tma_bad_speculation > 0.15", "tma_bad_speculation",
            "topdown-br-mispredict", "Slots lost to other flushes of the pipeline"),
    LEVEL_2("tma_fetch_latency", "topdown-fetch-lat / topdown_slots", "fetch latency",
            "0.1 & tma_frontend_bound > 0.15", "tma_frontend_bound", NULL,
            "Slots in cycles when the front end gave nothing"),
    LEVEL_2("tma_fetch_bandwidth", "max(0, tma_frontend_bound - tma_fetch_latency)",
            "fetch bandwidth", "0.2", "tma_frontend_bound", "topdown-fetch-lat",
            "Slots in cycles when the front end gave too little"),
    LEVEL_2("tma_memory_bound", "topdown-mem-bound / topdown_slots", "memory bound",
            "0.2 & tma_backend_bound > 0.2", "tma_backend_bound", NULL,
            "Slots stalled on loads and stores"),
    LEVEL_2("tma_core_bound", "max(0, tma_backend_bound - tma_memory_bound)", "core bound",
            "0.1 & tma_backend_bound > 0.2", "tma_backend_bound", "topdown-mem-bound",
            "Slots stalled on execution units and dependencies"),
};

const struct pt_builtin *pt_builtins(size_t *count)
{
    *count = PT_COUNT(builtins);
    return builtins;
}
