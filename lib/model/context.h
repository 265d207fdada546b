/*
 * The context is what procfs and cgroups say about the machine and the recorded tasks: how busy the
 * CPUs were, how long the command waited for one, how much memory it had. It is read with the
 * counters, but perhaps not at every snapshot. It is kept apart from them, in the schema and in a
 * snapshot, so that code and older readers that know only counters never meet it.
 */
#pragma once

#include "lib/base/error.h"

/* With no bit set, the series was not read at this snapshot. */
enum pt_context_state {
    PT_CONTEXT_READ = 1 << 0,
    PT_CONTEXT_INCOMPLETE = 1 << 1,  /* something since its last reading is missing for good */
    PT_CONTEXT_UNSUPPORTED = 1 << 2, /* the kernel does not have it */
    PT_CONTEXT_ENDED = 1 << 3,       /* of a level: its tasks are gone, and only `high` is valid */
};

struct pt_context_reading {
    uint64_t value;           /* a running total, or a level */
    uint64_t low, mean, high; /* of a level, since its last reading */
    uint8_t state;
};

/* A level that is known only at this moment. */
static inline struct pt_context_reading pt_context_value(uint64_t value, uint8_t state)
{
    return (struct pt_context_reading){value, value, value, value, state};
}

/* Whether a name or glob begins with "host.", "task." or "cgroup.". */
bool pt_context_is_named(const char *pattern);
/* Whether a formula has such a name in it. */
bool pt_context_is_mentioned(const char *formula);
