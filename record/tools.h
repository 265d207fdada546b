/*
 * perf's "tool" events, which the recorder counts itself: duration_time, user_time and system_time.
 * The two CPU times are exact only once the command has ended, when wait4 gives them. Until then
 * they are estimated from /proc, and marked as being behind.
 */
#pragma once

#include "lib/pmu/events.h"
#include "record/child.h"
#include "record/targets/timeval.h"

/* Zeroed but for the first two, a run has just begun. */
struct tools {
    const struct pt_event_list *list;
    const struct child *child;
    uint32_t first_series;
    uint64_t values[PT_TOOL_SYSTEM_TIME + 1]; /* in ns */
    uint8_t cpu_state;                        /* of the user and system time */
    bool was_paused;
};

/* User and system time are a command's, so they are not supported where none is counted. */
void tools_probe(struct pt_event_list *list, bool counts_command, const struct pt_log *log);
/* After the probe: whether user or system time is counted, which must be read at each tick. */
bool tools_have_cpu_times(const struct pt_event_list *list);
/* Adds their series to a schema that has the list's events. */
struct pt_error *tools_describe(struct tools *tools, struct pt_schema *schema);
/* Takes in the interval that has just ended. */
struct pt_error *tools_read(struct tools *tools, uint64_t interval_ns, bool paused);
/* The same for an interval that ended earlier, in a run without CPU times. */
void tools_pass(struct tools *tools, uint64_t interval_ns);
void tools_fill(const struct tools *tools, struct pt_reading *readings, uint8_t *states);
