/*
 * The symbol table of a program, a library or the running kernel, sorted for lookup by address. A
 * file is used only if its build id or inode shows that it is the one that was mapped. A stripped
 * file's symbols come from its debug file under /usr/lib/debug, or else from its dynamic symbols.
 */
#pragma once

#include "lib/base/arena.h"
#include "lib/base/vec.h"
#include "lib/mem/decode.h"

struct pt_binary_symbol {
    uint64_t start, size;
    const char *name;
    uint32_t rank; /* of several at one address, the lowest is kept */
};

struct pt_binary_segment {
    uint64_t address, offset, file_bytes, memory_bytes;
    bool code;
};

/* Addresses are those in the ELF file, before loading. Zeroed, it is empty. */
struct pt_binary {
    bool keep_aliases; /* set it before loading, to look symbols up by name instead */
    bool stripped;     /* only its dynamic symbols were found */
    uint8_t word_bytes;
    uint64_t entry;
    char build_id[2 * PT_BUILD_ID_BYTES + 1];
    PT_VEC(struct pt_binary_segment) segments;
    PT_VEC(struct pt_binary_symbol) symbols; /* by address */
    struct pt_arena names;
};

void pt_binary_deinit(struct pt_binary *binary);
/*
 * Loads `path` if it is a regular ELF file with the build id of `wanted` or, where that has none,
 * its inode. Otherwise `binary` stays without segments. Only running out of memory is an error.
 */
struct pt_error *pt_binary_load(struct pt_binary *binary, const char *path,
                                const struct pt_file_id *wanted);
/* From the text of /proc/kallsyms. */
struct pt_error *pt_binary_load_kernel(struct pt_binary *binary, const char *kallsyms);
/* NULL if no symbol covers the address. */
const struct pt_binary_symbol *pt_binary_find(const struct pt_binary *binary, uint64_t address);
