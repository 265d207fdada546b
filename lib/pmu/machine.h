/* The facts about this machine: the first group in lib/model/facts.h. */
#pragma once

#include "lib/model/schema.h"
#include "lib/pmu/kernel.h"

/* What cannot be found out is left out. */
struct pt_error *pt_machine_describe(const struct pt_kernel *kernel, struct pt_schema *schema);
