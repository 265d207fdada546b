/*
 * The table of all that the context holds: each series' name and unit, and where its number comes
 * from. docs/context.md lists the same for users.
 */
#pragma once

#include "lib/base/error.h"

enum context_subject {
    CONTEXT_HOST,
    CONTEXT_TASKS,
    CONTEXT_CGROUP,
    CONTEXT_SUBJECTS
};

/* The folder that a file is in; or else the module that adds a figure up. */
enum context_origin {
    FROM_UNIFIED, /* the cgroup in version 2's hierarchy */
    FROM_CPU,     /* the cgroup that has its tightest CPU limit, in either version */
    FROM_MEMORY,  /* the cgroup in the hierarchy that has the memory controller */
    FROM_PROCFS,
    FROM_DISKS,   /* devices.h */
    FROM_NETWORK, /* devices.h */
    FROM_TASKS,   /* tasks.h */
};

/* What the file counts in. */
enum context_scale {
    PLAIN,
    CLOCK_TICKS, /* stored as hundredths of a second */
    KIB,
    PAGES,
    SECTORS,
};

struct context_field {
    const char *file;
    const char *key; /* that its line begins with */
    unsigned
        columns; /* the words after it to add up, a bit each; of a module, the figure's index */
    enum context_scale scale;
    unsigned divisor; /* if its steps are finer than is worth storing; 0 stands for 1 */
};

struct context_source {
    const char *name, *unit;
    unsigned decimals;
    enum context_origin origin;
    struct context_field field;
    struct context_field version_1; /* if a cgroup of that version differs */
    bool level;
    uint64_t wobble; /* how far the kernel's total can fall back without having lost anything */
};

enum {
    CONTEXT_SOURCES = 26
};

/* The host's come first, then the tasks', then a cgroup's. Those of one file are neighbours. */
extern const struct context_source context_sources[CONTEXT_SOURCES];

enum context_subject context_subject_of(const struct context_source *source);
/* From what the file counts in to what is stored. */
uint64_t context_field_convert(const struct context_field *field, uint64_t number);
