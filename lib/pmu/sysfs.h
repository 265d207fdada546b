/*
 * The PMUs under /sys/bus/event_source/devices, with their types, CPUs, formats and named events. A
 * server can have hundreds, so one scan lists them, and each is read only when an event needs it.
 * The same structure remembers where tracefs is and whether libpfm4 is loaded.
 */
#pragma once

#include "lib/base/arena.h"
#include "lib/base/vec.h"
#include "lib/model/encoding.h"
#include "lib/pmu/kernel.h"

struct pt_pmu {
    const char *name;
    const char *family; /* the name without an instance's number: "uncore_imc" */
    bool core;

    /* Set by pt_pmu_load(). */
    bool loaded, uncore;
    uint32_t type;
    pt_ints cpus; /* empty for everywhere */
    pt_strings formats, aliases;
};

struct pt_sysfs {
    struct pt_kernel *kernel;
    PT_VEC(struct pt_pmu) pmus; /* by name; set by pt_sysfs_scan() */
    size_t core_count;          /* above 1 on a hybrid machine */
    bool scanned;
    const char *tracing; /* tracefs's "events" folder, once it is found */
    int tracing_fd;      /* of our own mount of tracefs, or -1 */
    struct pt_vendor *vendor;
    struct pt_encoding_source *files; /* NULL where the user cannot name any */
    struct pt_buf scratch;
    struct pt_arena arena; /* all strings */
};

/* Creates `*sysfs` unless it is there already. */
struct pt_error *pt_sysfs_need(struct pt_kernel *kernel, struct pt_sysfs **sysfs);
/* Accepts NULL. */
void pt_sysfs_destroy(struct pt_sysfs *sysfs);
struct pt_error *pt_sysfs_scan(struct pt_sysfs *sysfs);

/* A small file's text, or NULL if there is no such file. */
struct pt_error *pt_sysfs_read(struct pt_sysfs *sysfs, const char **text, const char *path_format,
                               ...) PT_PRINTF(3);
/* Replaces `names` with a folder's, sorted; there are none if it is not a folder. */
struct pt_error *pt_sysfs_names(struct pt_sysfs *sysfs, pt_strings *names, const char *path_format,
                                ...) PT_PRINTF(3);

struct pt_error *pt_pmu_load(struct pt_sysfs *sysfs, struct pt_pmu *pmu);
/* Whether `name` is the PMU's own, its family's (with or without "uncore_"), a glob, or "cpu". */
bool pt_pmu_matches(const struct pt_pmu *pmu, const char *name);
/* The spelling in sysfs of one of its events, or NULL. */
const char *pt_pmu_alias(const struct pt_pmu *pmu, const char *name);
/* Reads FOLDER/NAME followed by `suffix`, as pt_sysfs_read() does. */
struct pt_error *pt_pmu_read(struct pt_sysfs *sysfs, const struct pt_pmu *pmu, const char *folder,
                             const char *name, const char *suffix, const char **text);
