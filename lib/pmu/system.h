/*
 * Describes how the machine is set up, beyond its CPUs: its memory and huge pages, what the kernel
 * does about the CPU's flaws, the kernel's command line, and the distribution. These explain why
 * the same program counts differently on two machines with the same CPU.
 */
#pragma once

#include "lib/model/schema.h"
#include "lib/pmu/kernel.h"

/* Sets the facts that can be read, and leaves out the others. */
struct pt_error *pt_system_describe(const struct pt_kernel *kernel, struct pt_schema *schema);
