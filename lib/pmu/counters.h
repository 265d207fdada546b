/* An event list, opened on one CPU, thread or cgroup, and read with as few calls as possible. */
#pragma once

#include "lib/pmu/events.h"

struct pt_target {
    int cpu;       /* or PT_ANY */
    int tid;       /* or PT_ANY; 0 is the caller */
    int cgroup_fd; /* or PT_ANY */
    bool inherit, enable_on_exec;
};

/*
 * Tries the list on a typical target, once, before anything is opened for good: marks what is not
 * supported, falls back to user-only counting (and renames those events), and settles the groups.
 */
struct pt_error *pt_event_list_probe(struct pt_event_list *list, const struct pt_target *target,
                                     const struct pt_log *log);

struct pt_counters;

/* Opens, disabled, the instances that apply to the target. `list` is borrowed. */
struct pt_error *pt_counters_open(const struct pt_event_list *list, const struct pt_target *target,
                                  struct pt_counters **counters);
/* Accepts NULL. */
void pt_counters_close(struct pt_counters *counters);
/* Each counter is one series. */
size_t pt_counters_count(const struct pt_counters *counters);
/* Its index in the list's `events`. */
uint32_t pt_counters_event(const struct pt_counters *counters, size_t index);
struct pt_error *pt_counters_enable(struct pt_counters *counters, bool on);
/* Allocates nothing. A state is PT_LOADED, or PT_INCOMPLETE where the read failed. */
void pt_counters_read(struct pt_counters *counters, struct pt_reading *readings, uint8_t *states);
