#include "lib/replay/zero_counts.h"

#include "lib/base/parse.h"
#include "lib/model/event_key.h"
#include "lib/model/event_name.h"

#include <linux/perf_event.h>
#include <string.h>

enum {
    /* Longer than it takes to switch a counter on and off. */
    SHORTEST_RUN_NS = 100000,
    /* A program can begin with a long stay in the kernel, as when it is loaded. */
    SHORTEST_STRETCH_NS = 10 * PT_MS,
};

static const char *const always_counting[] = {"cycles", "instructions", "branches", "ref-cycles",
                                              "slots"};

static bool names_core_type(const struct pt_event *event)
{
    struct pt_event_name name;
    pt_event_name_parse(&name, event->name, "");
    return pt_pmu_is_core_type(name.pmu);
}

enum pt_zero pt_zero_meaning(const struct pt_event *event, bool some_cpus)
{
    if (event->flags & PT_EVENT_CONTEXT)
        return PT_ZERO_IS_TRUE;
    struct pt_event_name name;
    pt_event_name_parse(&name, event->name, event->pmu);
    bool software = event->type == PERF_TYPE_SOFTWARE || event->type == PERF_TYPE_TRACEPOINT ||
                    event->type == PERF_TYPE_BREAKPOINT;
    if (!pt_event_name_on_core(&name) || (event->flags & PT_EVENT_HAS_ATTR && software) ||
        event->flags & PT_EVENT_GAUGE)
        return PT_ZERO_IS_TRUE;
    const uint32_t nowhere = PT_MODE_NO_USER | PT_MODE_NO_KERNEL;
    uint32_t mode = pt_event_mode(event);
    /* A task can be on one type of core only while it is in the kernel. Their total is judged. */
    bool some_cores = some_cpus || names_core_type(event);
    if ((mode & nowhere) == nowhere || mode & PT_MODE_NO_HOST || (mode && some_cores))
        return PT_ZERO_IS_POSSIBLE;
    for (size_t i = 0; i < PT_COUNT(always_counting); i++)
        if (!strcmp(name.key, always_counting[i]))
            return mode ? PT_ZERO_IS_PASSING : PT_ZERO_IS_IMPOSSIBLE;
    return PT_ZERO_IS_POSSIBLE;
}

static bool reads_zero(const struct pt_cell *cell)
{
    return pt_cell_has_value(cell) && cell->status != PT_IDLE && !cell->count;
}

bool pt_zero_is_false(const struct pt_cell *cell, enum pt_zero meaning, bool has_counted,
                      bool whole_run)
{
    if (meaning < (has_counted ? PT_ZERO_IS_IMPOSSIBLE : PT_ZERO_IS_PASSING) || !reads_zero(cell))
        return false;
    bool stretch = meaning == PT_ZERO_IS_PASSING && !whole_run;
    /* perf prints a 0 only for an event that ran, but its plain text does not say for how long. */
    return !cell->has_running || cell->running >= (stretch ? SHORTEST_STRETCH_NS : SHORTEST_RUN_NS);
}

void pt_zero_reject(struct pt_cell *cell, enum pt_zero meaning)
{
    if (meaning == PT_ZERO_IS_TRUE || !reads_zero(cell))
        return;
    cell->status = PT_NOT_COUNTED;
    cell->coverage = 0;
    cell->incident = 0;
    cell->reason = NULL;
    pt_cell_explain(cell, PT_CAUSE_PMU_COUNTS_NOTHING);
}
