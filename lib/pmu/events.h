/*
 * The events that the user names with -e, resolved for this machine. One name can give several
 * events, as on a hybrid CPU, and one event can have several "instances", as on an uncore PMU that
 * has several units. An instance is one perf_event_attr to open.
 *
 * Fill a list, probe it once, then open it on each target (counters.h). To sample an event instead,
 * parse it into a list of its own and take the `attr` of each instance.
 */
#pragma once

#include "lib/model/encoding.h"
#include "lib/model/schema.h"
#include "lib/pmu/kernel.h"

/* Counted by the recorder, in ns, not by the kernel: such an event has no instances. */
enum pt_tool {
    PT_TOOL_NONE,
    PT_TOOL_DURATION,
    PT_TOOL_USER_TIME,
    PT_TOOL_SYSTEM_TIME
};

/* One thing to open for an event: there are several where uncore instances are merged. */
struct pt_instance {
    uint32_t event; /* an index in the list's `events` */
    /* What the name says: type, configs, modifiers, and any period= or freq=. */
    struct perf_event_attr attr;
    const char *pmu;   /* its name in sysfs; "" if `attr.type` is enough */
    pt_ints cpus;      /* where its PMU counts; empty for everywhere */
    bool uncore;       /* it cannot follow a task */
    bool hybrid;       /* it counts on one type of core, that of `cpus` */
    bool software;     /* it needs no counter, so it is never multiplexed */
    bool needs_slots;  /* one of Intel's top-down events, which "slots" must lead */
    bool whole_core;   /* Intel's any=1: it counts what the core's other thread does too */
    bool most_precise; /* :P, for which `precise_ip` starts at 3 */
    bool leads;        /* after the probe: it and those up to the next leader are one group */
};

struct pt_listed_event {
    struct pt_event event; /* as it goes into a schema; final after the probe */
    enum pt_tool tool;
    const char *filter;   /* of a tracepoint (filter.h), or NULL */
    uint32_t asked_group; /* or 0 */
    bool weak;            /* that group may be split */
    bool levels_given;    /* by u, k or h, so they must not change */
    bool implied;         /* nobody named it, so its absence is not worth a warning */
};

/* Zeroed but for `kernel`, it is empty. A failed parse leaves it as it was. */
struct pt_event_list {
    struct pt_kernel *kernel;
    PT_VEC(struct pt_listed_event) events;
    PT_VEC(struct pt_instance) instances;
    char level;            /* 'u' or 'k': the probe gives it to the events that have none; or 0 */
    const char *core_type; /* the core PMU for events that name none; NULL for all of them */
    bool no_fallback;      /* the probe refuses, rather than count user space only */
    bool no_merge;         /* each unit of an uncore PMU gives an event of its own */
    bool terse;            /* it gives no warning of `:u` or of events that are not supported */
    pt_ints held;          /* descriptors that the probe keeps open, one for each tracepoint */
    uint32_t groups;
    struct pt_sysfs *sysfs;
    struct pt_arena arena;
};

void pt_event_list_deinit(struct pt_event_list *list);

/*
 * Adds what the argument of -e names. The PMU "cpu" stands for each core PMU that has the event,
 * whatever it is called here. An unknown name is a PT_ERROR_USAGE.
 */
struct pt_error *pt_event_list_parse(struct pt_event_list *list, const char *text);
/* The same for events that the user did not name. */
struct pt_error *pt_event_list_imply(struct pt_event_list *list, const char *text);
/* Lets later names be those in vendors' files too. `files` is borrowed. */
struct pt_error *pt_event_list_use_files(struct pt_event_list *list,
                                         struct pt_encoding_source *files);
/* Sets `core_type` from a name such as "atom" or "cpu_atom". */
struct pt_error *pt_event_list_use_core_type(struct pt_event_list *list, const char *name);
/* Adds perf's default set, with cpu-clock instead of task-clock if `cpu_wide`. */
struct pt_error *pt_event_list_defaults(struct pt_event_list *list, bool cpu_wide);
/* Adds the events of -d given `level` times. */
struct pt_error *pt_event_list_detail(struct pt_event_list *list, unsigned level);
/* Appends the names of the PMUs that "name/.../" would use; they last as long as the list. */
struct pt_error *pt_event_list_pmus(struct pt_event_list *list, const char *name, pt_strings *pmus);
