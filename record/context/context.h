/*
 * Records the context (lib/model/context.h) of one run: the machine, the command or the processes
 * of -p and -t, and their cgroup or those of -G. It is read just after the counters, but at most
 * ten times a second, and less often where that takes hundreds of files. It needs no privileges,
 * and only a lack of memory is an error: what cannot be read is marked as such.
 *
 * A NULL context records nothing.
 */
#pragma once

#include "lib/model/schema.h"
#include "lib/model/snapshot.h"
#include "record/context/pace.h"
#include "record/targets/cgroups.h"

#include <sys/resource.h>

struct context_request {
    struct pt_kernel *kernel;
    int command;                      /* its pid, if it is to be followed; or 0 */
    pt_ints pids, tids;               /* or else running processes, and threads of some */
    bool existing_children;           /* of those */
    const struct pt_cgroups *cgroups; /* of -G, which may be none */
    uint64_t period_ns;               /* of the snapshots */
};

struct context;

/* Nothing in `request` is kept, but for the kernel and the cgroups' names. */
struct pt_error *context_open(const struct context_request *request, const struct pt_log *log,
                              struct context **context);
void context_close(struct context *context);
/* Adds its series to a schema that has none, and the cgroup's limits as facts. */
struct pt_error *context_describe(const struct context *context, struct pt_schema *schema);
/* Takes the reading that the counts start from. */
struct pt_error *context_start(struct context *context);

/* Call it when the command has ended, before waiting for it. An error shows at the next reading. */
void context_command_ends(void *context);
/*
 * Reads what is due. `time_ns` of a tick is when it should have been. `usage` is what waiting for
 * the command gave, or NULL. If the command has moved to another cgroup, it updates the facts.
 */
struct pt_error *context_read(struct context *context, enum context_occasion occasion,
                              uint64_t time_ns, const struct rusage *usage,
                              struct pt_schema *schema);
/* For a snapshot at which it cannot be read, because that lies in the past. */
void context_pass(struct context *context);
/* Marks the tasks' latest reading as incomplete: some of them were not seen to their end. */
void context_tasks_outlived(struct context *context);
/* Points the snapshot at the latest reading. */
void context_fill(const struct context *context, struct pt_snapshot *snapshot);
