/* An event list on a fake kernel, with its counters and the warnings that it gave. */
#pragma once

#include "lib/pmu/counters.h"
#include "tests/support/fake_kernel.h"

struct rig {
    struct fake_kernel *fake;
    struct pt_event_list list;
    struct pt_counters *counters;
    struct pt_buf warnings, text;
};

#define RIG_TID 77
#define RIG_TASK ((struct pt_target){.cpu = PT_ANY, .tid = RIG_TID, .cgroup_fd = PT_ANY})
#define RIG_CPU(number) ((struct pt_target){.cpu = (number), .tid = PT_ANY, .cgroup_fd = PT_ANY})

struct rig rig_create(enum fake_machine machine);
/* Fails the test if a descriptor is left open. */
void rig_destroy(struct rig *rig);
/* Each replaces the list. */
struct pt_error *rig_parse(struct rig *rig, const char *events);
struct pt_error *rig_probe(struct rig *rig, const char *events, struct pt_target target);
/* Probes, opens and enables. */
struct pt_error *rig_start(struct rig *rig, const char *events, struct pt_target target);

/* The events' names, separated by spaces. Valid until the next call of either. */
const char *rig_names(struct rig *rig);
/* The instances' names, with " | " between groups. */
const char *rig_groups(struct rig *rig);
