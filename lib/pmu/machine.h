/*
 * Describes this machine for a recording: its kernel, CPU model, hypervisor and the settings that
 * affect counting. These are the first group of facts in lib/model/facts.h.
 */
#pragma once

#include "lib/model/schema.h"
#include "lib/pmu/kernel.h"

/* What cannot be found out is left out. */
struct pt_error *pt_machine_describe(const struct pt_kernel *kernel, struct pt_schema *schema);
/* The same without the facts of system.h, on which no event or formula depends. */
struct pt_error *pt_machine_describe_briefly(const struct pt_kernel *kernel,
                                             struct pt_schema *schema);
