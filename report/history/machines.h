/*
 * Which machine each point of a history was recorded on. A machine is its CPU model, architecture,
 * kernel and number of CPUs, and not its name, which differs in every job of a hosted CI.
 */
#pragma once

#include "lib/model/schema.h"
#include "report/history/result.h"

/* Zeroed, it is empty. */
struct history_machines {
    PT_VEC(struct history_machine) of_points;
    struct pt_keys strings;
};

void history_machines_deinit(struct history_machines *machines);
/* Takes a segment of a point. Sets `*mixed` if an earlier one was of another machine. */
struct pt_error *history_machines_add(struct history_machines *machines, size_t point,
                                      const struct pt_schema *schema, bool *mixed);
/* Sets each point's `machine`, `machine_change` and `stretch`. */
struct pt_error *history_machines_report(struct history_machines *machines,
                                         struct history *history);
