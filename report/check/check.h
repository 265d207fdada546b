/*
 * Finds out whether this machine's counters can be trusted. It records workloads whose counts are
 * known and compares, and it looks for what would make a benchmark noisy. It changes no setting.
 */
#pragma once

#include "report/check/result.h"
#include "report/check/trial.h"

/* Takes a few seconds. Deinit `result` even after a failure. */
struct pt_error *check_machine(const struct trial_programs *programs, struct check_result *result);
