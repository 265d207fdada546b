/*
 * Detects that a CPU has been offline, however briefly. The kernel then stops that CPU's counters
 * for good, without an error, and breaks up their groups. The probe is a group of two dummy events,
 * whose read comes back short from then on. It stays disabled, so that reading it does not
 * interrupt the CPU.
 */
#pragma once

#include "lib/pmu/kernel.h"

enum {
    PT_HOTPLUG_PROBE_SIZE = 2
};

/* Zeroed, it is closed. */
struct pt_hotplug_probe {
    int fds[PT_HOTPLUG_PROBE_SIZE];
    int count;
};

/* The error's errno is ENODEV if the CPU is offline. */
struct pt_error *pt_hotplug_probe_open(struct pt_hotplug_probe *probe, struct pt_kernel *kernel,
                                       int cpu);
void pt_hotplug_probe_close(struct pt_hotplug_probe *probe, struct pt_kernel *kernel);
/* Whether the CPU has been online ever since it was opened. */
bool pt_hotplug_probe_intact(const struct pt_hotplug_probe *probe, struct pt_kernel *kernel);
