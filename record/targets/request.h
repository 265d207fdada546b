/*
 * Interprets the options that choose what is counted (-a, -C, -G, -p, -t, --per-thread and a
 * command): which go together, and whether they mean CPUs, running tasks, or the command.
 */
#pragma once

#include "record/targets/targets.h"

/* Whether -p or -t was given. */
bool pt_request_names_tasks(const struct pt_targets_request *request);
/* Whether what is counted is the command and its descendants. */
bool pt_request_follows_command(const struct pt_targets_request *request);
/* Sets the target fact. */
struct pt_error *pt_request_describe(const struct pt_targets_request *request,
                                     struct pt_schema *schema);
/* Whether the counters are opened on CPUs, even if their counts are then given to tasks. */
bool pt_request_counts_cpus(const struct pt_targets_request *request);
/* --per-thread or --per-process. */
bool pt_request_separates_tasks(const struct pt_targets_request *request);
