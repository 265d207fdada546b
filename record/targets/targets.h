/*
 * The recorder's way into this folder. It hides whether CPUs, cgroups, tasks or single threads are
 * counted, and that they come and go: the caller gets a schema, and a reading for each of its
 * series.
 *
 * The calls come in this order:
 *
 *     check, probe                   once
 *     open, describe, start          for each run
 *     read, fill                     for each snapshot
 *     service                        whenever one of the descriptors is ready
 *     describe, fill                 for the base snapshot of each later segment
 */
#pragma once

#include "lib/pmu/events.h"

#include <sys/resource.h>

/* With no command and no target, all CPUs are counted. */
struct pt_targets_request {
    bool command; /* there is one; it is the target unless another is given */
    int child;    /* its pid, held before exec: needed by open */
    bool
        child_loaded; /* it is held just after its exec instead, so counting cannot wait for that */
    bool all_cpus;    /* -a */
    pt_ints cpus;     /* -C, sorted */
    pt_ints pids, tids;   /* -p and -t, sorted */
    pt_strings cgroups;   /* each argument of -G: names separated by commas */
    bool cgroup_patterns; /* those may be regular expressions */
    bool children;        /* of the processes of -p, that exist already */
    bool no_inherit, per_thread, per_process;
    bool start_disabled; /* nothing counts until pt_targets_enable() */
    bool samples;        /* events are sampled too, which may take hardware counters */
    uint64_t tick_ns;    /* the period, if it may pay to let the kernel take the ticks; or 0 */
    uint32_t
        *warned_of; /* optional: a bit for each kind of incident that an earlier run warned of */
    bool quiet;     /* warnings only, and no advice */
};

/* Refuses options that do not go together. */
struct pt_error *pt_targets_check(const struct pt_targets_request *request);
/* Whether the totals are those of CPUs, rather than of tasks. */
bool pt_targets_cpu_wide(const struct pt_targets_request *request);
/* pt_event_list_probe(), on a typical target. Raises the descriptor limit of this process. */
struct pt_error *pt_targets_probe(const struct pt_targets_request *request,
                                  struct pt_event_list *list, const struct pt_log *log);

struct pt_targets;

/* Nothing counts yet. The first three arguments are borrowed. */
struct pt_error *pt_targets_open(const struct pt_targets_request *request,
                                 const struct pt_event_list *list, const struct pt_log *log,
                                 struct pt_targets **targets);
/* Accepts NULL. */
void pt_targets_close(struct pt_targets *targets);
/* Those of -G. */
const struct pt_cgroups *pt_targets_cgroups(const struct pt_targets *targets);

/*
 * Begins a segment in a schema that has no events yet. Adds all the list's events under the list's
 * indexes, the topology, the target fact, PT_SCHEMA_CPU_WIDE, and places and series for all but
 * tool events; threads that are gone are left out. The schema is borrowed until the next call:
 * reading and servicing add to it, and so may the caller.
 */
struct pt_error *pt_targets_describe(struct pt_targets *targets, struct pt_schema *schema);
/* Whether so many threads are gone that it is time for a new segment. */
bool pt_targets_want_segment(const struct pt_targets *targets);
/* Sets the facts that are known when a segment ends: the read skew, and the sampled ticks. */
struct pt_error *pt_targets_end_segment(struct pt_targets *targets);

/*
 * Time 0 is `origin_ns` on the kernel's clock. Unless the request starts disabled, counting begins
 * now or, for a command, at its exec: release it afterwards.
 */
struct pt_error *pt_targets_start(struct pt_targets *targets, uint64_t origin_ns);
struct pt_error *pt_targets_enable(struct pt_targets *targets, bool on);

/* Descriptors to poll. Reading and servicing can change them, but never add to their count. */
const struct pollfd *pt_targets_descriptors(const struct pt_targets *targets, size_t *count);
/* Never blocks. */
struct pt_error *pt_targets_service(struct pt_targets *targets);
/* Whether -p or -t was given, and all that they name has ended. */
bool pt_targets_ended(const struct pt_targets *targets);

/* Before the last read. `usage` is what waiting for the command gave, or NULL if it still runs. */
struct pt_error *pt_targets_check_command(struct pt_targets *targets, const struct rusage *usage);
/* The last reading gets this time, at which the command was found to have ended, not its own. */
void pt_targets_set_end(struct pt_targets *targets, uint64_t time_ns);
/* After the last read: whether processes that the command started have outlived it. */
bool pt_targets_outlived(const struct pt_targets *targets);

enum {
    PT_FEWEST_SAMPLED_TICKS = 4 /* from one read to the next; fewer are not worth timers */
};

/* How a read fits among the ticks, of which the kernel can take some (sampled_ticks.h). */
struct pt_tick_plan {
    uint64_t due_ns;       /* of the tick that is read; between ticks, of the next that will be */
    uint64_t wanted;       /* ticks until the caller next has to read; 0 between ticks */
    uint64_t most_sampled; /* that this read may bring */
    /* Called for each sampled tick since the last read, which can then be filled in. */
    struct pt_error *(*take)(void *context, uint64_t time_ns);
    void *context;
};

/*
 * Reads every counter, allocating nothing until that is done, and then catches up with threads and
 * CPUs, which can add series. `time_ns` is the middle of the reads, since time 0. The `last` read
 * of a run also collects the counts that were still behind. `plan` is NULL for all reads or none.
 */
struct pt_error *pt_targets_read(struct pt_targets *targets, const struct pt_tick_plan *plan,
                                 bool last, uint64_t *time_ns);
/*
 * After a read: in how many ticks the next must come, the kernel taking those between. After one
 * between ticks, that is either 1 or has not changed, which is given as UINT64_MAX.
 */
uint64_t pt_targets_ticks_until_read(struct pt_targets *targets, const struct pt_tick_plan *plan);
/*
 * Copies out the latest read. The arrays have an item for each of the schema's series; the
 * caller's own series are left alone.
 */
void pt_targets_fill(const struct pt_targets *targets, struct pt_reading *readings,
                     uint8_t *states);
