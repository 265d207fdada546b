#include "lib/pmu/events.h"

#include <string.h>

static const struct {
    const char *name;
    uint32_t type, config;
} known[] = {
    {"cpu-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK},
    {"task-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK},
    {"context-switches", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES},
    {"cpu-migrations", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS},
    {"page-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS},
    {"minor-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MIN},
    {"major-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MAJ},
    {"cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
    {"instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
    {"branches", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS},
    {"branch-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES},
};

void pt_event_list_deinit(struct pt_event_list *list)
{
    PT_EACH (instance, &list->instances)
        pt_vec_deinit(&instance->cpus);
    pt_vec_deinit(&list->instances);
    pt_vec_deinit(&list->events);
    pt_arena_deinit(&list->arena);
}

static struct pt_error *add(struct pt_event_list *list, const char *text, size_t size)
{
    for (size_t i = 0; i < PT_COUNT(known); i++) {
        if (strlen(known[i].name) != size || strncmp(known[i].name, text, size) != 0)
            continue;
        bool clock = strstr(known[i].name, "-clock");
        struct pt_event event = {
            known[i].name,         clock ? "msec" : "",      "", PT_EVENT_HAS_ATTR, clock ? 6 : 0,
            .type = known[i].type, .config = known[i].config};
        struct perf_event_attr attr = {
            .type = event.type, .size = sizeof attr, .config = event.config};
        PT_TRY(
            pt_vec_push(&list->instances,
                        (struct pt_instance){.event = (uint32_t)list->events.len, .attr = attr}));
        return pt_vec_push(&list->events, (struct pt_listed_event){.event = event});
    }
    return pt_fail(PT_ERROR_USAGE, "unknown event '%.*s'", (int)size, text);
}

struct pt_error *pt_event_list_parse(struct pt_event_list *list, const char *text)
{
    for (;; text++) {
        PT_TRY(add(list, text, strcspn(text, ",")));
        text += strcspn(text, ",");
        if (!*text)
            return NULL;
    }
}

struct pt_error *pt_event_list_defaults(struct pt_event_list *list, bool cpu_wide)
{
    PT_TRY(pt_event_list_parse(list, cpu_wide ? "cpu-clock" : "task-clock"));
    return pt_event_list_parse(
        list,
        "context-switches,cpu-migrations,page-faults,cycles,instructions,branches,branch-misses");
}

struct pt_error *pt_event_list_detail(struct pt_event_list *list, unsigned level)
{
    (void)list;
    return level ? pt_fail(PT_ERROR_UNSUPPORTED, "-d") : NULL;
}
