/* An event list on a fake kernel, with its counters and the warnings that it gave. */
#pragma once

#include "lib/pmu/counters.h"
#include "tests/support/fake_kernel.h"

struct event_fixture {
    struct fake_kernel *fake;
    struct pt_event_list list;
    struct pt_counters *counters;
    struct pt_buf warnings, text;
};

#define FIXTURE_TID 77
#define FIXTURE_TASK ((struct pt_target){.cpu = PT_ANY, .tid = FIXTURE_TID, .cgroup_fd = PT_ANY})
#define FIXTURE_CPU(number)                                                                        \
    ((struct pt_target){.cpu = (number), .tid = PT_ANY, .cgroup_fd = PT_ANY})

struct event_fixture fixture_create(enum fake_machine machine);
/* Fails the test if a descriptor is left open. */
void fixture_destroy(struct event_fixture *fixture);
/* Each replaces the list. */
struct pt_error *fixture_parse(struct event_fixture *fixture, const char *events);
struct pt_error *fixture_probe(struct event_fixture *fixture, const char *events,
                               struct pt_target target);
/* Probes, opens and enables. */
struct pt_error *fixture_start(struct event_fixture *fixture, const char *events,
                               struct pt_target target);

/* The events' names, separated by spaces. Valid until the next call of either. */
const char *fixture_names(struct event_fixture *fixture);
/* The instances' names, with " | " between groups. */
const char *fixture_groups(struct event_fixture *fixture);
