/*
 * Finds the function or variable at an address in a process. It works out which binary the address
 * belongs to and where that was loaded, and then searches the binary's symbols.
 */
#pragma once

#include "lib/mem/files.h"
#include "lib/mem/tasks.h"

/* `address` lies in `region`. The symbol starts at its place in the process; no name means none. */
struct pt_error *pt_symbol_find(struct pt_files *files, const struct pt_mem_task *task,
                                const struct pt_region *region, uint64_t address,
                                struct pt_binary_symbol *symbol);
