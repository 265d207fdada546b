#include "lib/model/schema.h"

static const char *const reasons[] = {
    [PT_INCIDENT_PRIVILEGED_EXEC] =
        "the kernel stopped counting a program that gained privileges (setuid or capabilities)",
    [PT_INCIDENT_STILL_RUNNING] =
        "processes that the command started were still running at its end",
    [PT_INCIDENT_CGROUP_REPLACED] = "a cgroup was made again, and ran before it could be counted",
    [PT_INCIDENT_MISSED_THREADS] = "threads were starting too fast to attach to all of them",
    [PT_INCIDENT_DAMAGED_TEXT] = "some lines of perf's output could not be read",
};

const char *pt_incident_reason(uint32_t kind)
{
    return kind < PT_COUNT(reasons) ? reasons[kind] : NULL;
}
