#include "record/tools.h"

#include "lib/base/parse.h"
#include "lib/model/snapshot.h"
#include "record/targets/procfs.h"

#include <unistd.h>

static bool counted(const struct pt_listed_event *listed)
{
    return listed->tool && !(listed->event.flags & PT_EVENT_NOT_SUPPORTED);
}

void tools_probe(struct pt_event_list *list, bool counts_command, const struct pt_log *log)
{
    PT_EACH (listed, &list->events) {
        if (counts_command || listed->tool <= PT_TOOL_DURATION)
            continue;
        listed->event.flags |= PT_EVENT_NOT_SUPPORTED;
        pt_warn(log, "%s is only counted for a command that is started here", listed->event.name);
    }
}

bool tools_have_cpu_times(const struct pt_event_list *list)
{
    PT_EACH (listed, &list->events)
        if (counted(listed) && listed->tool != PT_TOOL_DURATION)
            return true;
    return false;
}

struct pt_error *tools_describe(struct tools *tools, struct pt_schema *schema)
{
    tools->first_series = (uint32_t)schema->series.len;
    uint32_t place = (uint32_t)schema->places.len;
    for (uint32_t i = 0; i < tools->list->events.len; i++) {
        if (!counted(&tools->list->events.at[i]))
            continue;
        if (place == schema->places.len)
            PT_TRY(pt_schema_add_place(schema, PT_PLACE_ANYWHERE));
        PT_TRY(pt_schema_add_series(schema, i, place));
    }
    return NULL;
}

/* Whole clock ticks, and only of those children that have been waited for. */
static struct pt_error *estimate_cpu_times(const struct tools *tools, uint64_t times_ns[2])
{
    struct pt_task_state state;
    PT_TRY(pt_procfs_state(tools->list->kernel, (struct pt_task){tools->child->pid, 0}, &state));
    uint64_t tick_ns = PT_SECOND / (uint64_t)sysconf(_SC_CLK_TCK);
    times_ns[0] = (state.user_ticks + state.children_user_ticks) * tick_ns;
    times_ns[1] = (state.system_ticks + state.children_system_ticks) * tick_ns;
    return NULL;
}

static struct pt_error *read_cpu_times(struct tools *tools)
{
    const struct child *child = tools->child;
    uint64_t times_ns[] = {timeval_ns(child->usage.ru_utime), timeval_ns(child->usage.ru_stime)};
    if (!child->ended)
        PT_TRY(estimate_cpu_times(tools, times_ns));
    for (int i = 0; i < 2; i++) {
        uint64_t *value = &tools->values[PT_TOOL_USER_TIME + i];
        *value = PT_MAX(*value, times_ns[i]);
    }
    /* The kernel cannot pause these. */
    if (tools->was_paused)
        tools->cpu_state = PT_INCOMPLETE;
    else if (!child->ended)
        tools->cpu_state = PT_LOADED | PT_SHIFTED | PT_BEHIND;
    else
        tools->cpu_state = PT_LOADED | (tools->cpu_state & PT_BEHIND ? PT_SHIFTED : 0);
    return NULL;
}

void tools_pass(struct tools *tools, uint64_t interval_ns)
{
    tools->values[PT_TOOL_DURATION] += interval_ns;
}

struct pt_error *tools_read(struct tools *tools, uint64_t interval_ns, bool paused)
{
    tools->values[PT_TOOL_DURATION] += paused ? 0 : interval_ns;
    tools->was_paused |= paused;
    return tools_have_cpu_times(tools->list) ? read_cpu_times(tools) : NULL;
}

void tools_fill(const struct tools *tools, struct pt_reading *readings, uint8_t *states)
{
    uint64_t duration_ns = tools->values[PT_TOOL_DURATION];
    uint32_t series = tools->first_series;
    PT_EACH (listed, &tools->list->events) {
        if (!counted(listed))
            continue;
        readings[series] =
            (struct pt_reading){tools->values[listed->tool], duration_ns, duration_ns};
        states[series++] = listed->tool == PT_TOOL_DURATION ? PT_LOADED : tools->cpu_state;
    }
}
