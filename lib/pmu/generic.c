#include "lib/pmu/generic.h"

#include "lib/model/coded_events.h"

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

bool pt_generic_at(size_t index, char room[PT_GENERIC_NAME_BYTES], struct pt_generic *event)
{
    if (index < PT_COUNT(plain)) {
        *event = plain[index];
        return true;
    }
    *event = (struct pt_generic){room, NULL, PERF_TYPE_HW_CACHE};
    if (!pt_cache_event_at(index - PT_COUNT(plain), &event->config, &event->description))
        return false;
    pt_cache_event_print(event->config, room, PT_GENERIC_NAME_BYTES);
    return true;
}

bool pt_generic_find(const char *name, struct pt_generic *event)
{
    for (const struct pt_generic *row = plain; row < plain + PT_COUNT(plain); row++)
        if (!strcasecmp(name, row->name) || (row->alias && !strcasecmp(name, row->alias))) {
            *event = *row;
            return true;
        }
    event->type = PERF_TYPE_HW_CACHE;
    if (pt_cache_event_parse(name, &event->config))
        return true;
    event->type = PERF_TYPE_RAW;
    return pt_raw_event_parse(name, &event->config);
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
