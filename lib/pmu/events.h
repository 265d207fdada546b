/* Events as the user names them, resolved for this machine. */
#pragma once

#include "lib/model/schema.h"
#include "lib/pmu/kernel.h"

/* Counted by the recorder, not by the kernel. */
enum pt_tool {
    PT_TOOL_NONE,
    PT_TOOL_DURATION,
    PT_TOOL_USER_TIME,
    PT_TOOL_SYSTEM_TIME
};

/* One thing to open for an event: there are several where uncore instances are merged. */
struct pt_instance {
    uint32_t event; /* an index in the list's `events` */
    struct perf_event_attr attr;
    pt_ints cpus; /* where its PMU counts; empty for everywhere */
    bool uncore;  /* it cannot follow a task */
};

struct pt_listed_event {
    struct pt_event event; /* as it goes into a schema */
    enum pt_tool tool;
};

/* Zeroed but for `kernel`, it is empty. */
struct pt_event_list {
    struct pt_kernel *kernel;
    PT_VEC(struct pt_listed_event) events;
    PT_VEC(struct pt_instance) instances;
    struct pt_arena arena;
};

void pt_event_list_deinit(struct pt_event_list *list);
/* Adds what the argument of -e names. */
struct pt_error *pt_event_list_parse(struct pt_event_list *list, const char *text);
/* Adds perf's default set, with cpu-clock instead of task-clock if `cpu_wide`. */
struct pt_error *pt_event_list_defaults(struct pt_event_list *list, bool cpu_wide);
