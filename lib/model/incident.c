#include "lib/model/schema.h"

static const char *const reasons[] = {
    [PT_INCIDENT_PRIVILEGED_EXEC] =
        "the kernel stopped counting a program that gained privileges (setuid or capabilities)",
    [PT_INCIDENT_STILL_RUNNING] =
        "processes that the command started were still running at its end",
    [PT_INCIDENT_CGROUP_REPLACED] = "a cgroup was made again, and ran before it could be counted",
    [PT_INCIDENT_MISSED_THREADS] = "threads were starting too fast to attach to all of them",
    [PT_INCIDENT_DAMAGED_TEXT] = "some lines of perf's output could not be read",
    [PT_INCIDENT_DAMAGED_RECORDS] = "some records of a perf.data file could not be read",
    [PT_INCIDENT_UNATTRIBUTED] =
        "what some new threads counted at first is only known in sum, at exit or as (unattributed)",
    [PT_INCIDENT_LOST_SWITCHES] =
        "some context switches were missed, so counts of that time are in (unattributed)",
    [PT_INCIDENT_CPU_JOINED] = "a CPU came online, and ran before it could be counted",
    [PT_INCIDENT_THROTTLED] =
        "the kernel stopped a CPU's counters for a time, because it was sampling them too often",
    [PT_CAUSE_CORE_TIME_HIDDEN] =
        "multiplexing hides how long the task ran on each type of core; count fewer events",
    [PT_CAUSE_TYPE_CANNOT_COUNT] = "one type of core cannot count this event",
    [PT_CAUSE_PMU_COUNTS_NOTHING] =
        "the hardware counters ran but read 0, as on some virtual machines; try perftape check",
    [PT_CAUSE_BETWEEN_RUNS] =
        "nothing was recorded between the end of one run and the start of the next",
    [PT_CAUSE_CONTEXT_UNREAD] =
        "the context was not read at both ends of this window; try -I 100, 1000 or 10000",
    [PT_CAUSE_CONTEXT_LOST] =
        "a task, device or cgroup came or went, and took some of its context with it",
    [PT_CAUSE_CONTEXT_ENDED] = "the tasks had ended before their memory could be read",
};
_Static_assert(PT_COUNT(reasons) <= 64, "renderers keep sets of kinds in 64 bits");

const char *pt_incident_reason(uint32_t kind)
{
    return kind < PT_COUNT(reasons) ? reasons[kind] : NULL;
}

enum {
    /* Every change costs a schema's users time for each incident, so past these they merge. */
    MOST_SEPARATE_LOSSES = 1024
};

struct pt_error *pt_schema_note_loss(struct pt_schema *schema, enum pt_incident_kind kind,
                                     uint64_t start_ns, uint64_t end_ns)
{
    size_t count = schema->incidents.len;
    struct pt_incident *last = count ? &schema->incidents.at[count - 1] : NULL;
    if (!last || last->kind != kind || (last->end_ns < start_ns && count < MOST_SEPARATE_LOSSES))
        return pt_schema_add_incident(schema,
                                      (struct pt_incident){kind, PT_ANY, start_ns, end_ns, 0});
    last->end_ns = PT_MAX(last->end_ns, end_ns);
    schema->revision++;
    return NULL;
}
