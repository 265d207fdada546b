/*
 * The files behind memory mappings. Many processes map the same file, so each is numbered once, by
 * its path, inode and build id. Its symbols are loaded when a sample first needs them, and only one
 * attempt is made.
 */
#pragma once

#include "lib/base/buf.h"
#include "lib/base/keys.h"
#include "lib/mem/binary.h"

#define PT_KERNEL_PATH "[kernel.kallsyms]"

struct pt_file {
    struct pt_file_id id;
    bool anonymous, tried;
    struct pt_binary binary;
};

/* Zeroed, it is empty. */
struct pt_files {
    /*
     * Set only while recording. Without it nothing but a build id proves that a file on this
     * machine is the one that was mapped.
     */
    const char *procfs;
    PT_VEC(struct pt_file) list;
    struct pt_keys keys, paths;
    PT_VEC(struct pt_file_id)
    listed; /* for each of `paths`: the build id from a perf.data's list */
    struct pt_buf scratch;
};

void pt_files_deinit(struct pt_files *files);
struct pt_error *pt_files_add(struct pt_files *files, const struct pt_file_id *id,
                              uint32_t *number);
/* Gives a build id to the files at this path whose mappings have none. */
struct pt_error *pt_files_list_build_id(struct pt_files *files, const char *path,
                                        const char *build_id);
/* Completes the file's build id and binary, where it can. `pid` has it mapped. */
struct pt_error *pt_files_load(struct pt_files *files, uint32_t number, int32_t pid);
