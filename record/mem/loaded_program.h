/*
 * Finds a function or variable by name in the program that a process runs. A position-independent
 * program is loaded at a random address. The kernel tells where its entry point ended up, and every
 * symbol has moved by as much. Shared libraries are not searched.
 */
#pragma once

#include "lib/mem/binary.h"
#include "lib/pmu/kernel.h"

#include <limits.h>

struct mem_loaded_program {
    char path[PATH_MAX];
    struct pt_binary binary;
    uint64_t shift; /* from addresses in the file to those in the process */
};

/* `executed` is the file that the process must be running, or NULL. Deinit even after a failure. */
struct pt_error *mem_loaded_program_init(struct mem_loaded_program *program,
                                         const struct pt_kernel *kernel, int pid,
                                         const char *executed);
void mem_loaded_program_deinit(struct mem_loaded_program *program);
/* Gives the symbol at its address in the process. It fails unless exactly one has the name. */
struct pt_error *mem_loaded_program_find(const struct mem_loaded_program *program, const char *name,
                                         struct pt_binary_symbol *symbol);
