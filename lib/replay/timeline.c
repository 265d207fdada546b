#include "lib/replay/timeline.h"

struct pt_error *pt_timeline_begin(struct pt_timeline *timeline, const struct pt_schema *schema,
                                   bool *new_run)
{
    *new_run = !timeline->run || !schema->run_id || schema->run_id != timeline->run_id ||
               (!schema->part && !timeline->part);
    if (*new_run)
        *timeline = (struct pt_timeline){.run = timeline->run + 1, .run_id = schema->run_id};
    else if (schema->part <= timeline->part)
        return pt_fail(
            PT_ERROR_USAGE,
            "part %u of a run comes after part %u: give its files once each, oldest first",
            schema->part + 1, timeline->part + 1);
    timeline->part = schema->part;
    return NULL;
}

struct pt_step pt_timeline_step(struct pt_timeline *timeline, const struct pt_query *query,
                                const struct pt_snapshot *snapshot)
{
    struct pt_step step = {PT_STEP_COUNT, timeline->time_ns,
                           PT_MAX(snapshot->time_ns, timeline->time_ns), 0};
    uint64_t until_ns = query->until_ns ? query->until_ns : UINT64_MAX;
    bool moved = step.end_ns > step.start_ns;
    if (snapshot->flags & PT_SNAPSHOT_GAP)
        step.kind = PT_STEP_GAP;
    else if (snapshot->flags & PT_SNAPSHOT_BASE)
        step.kind = timeline->started && moved ? PT_STEP_GAP : PT_STEP_SKIP;
    timeline->started = true;
    timeline->time_ns = step.end_ns;

    /* A gap hides many intervals, so any part of it that is in the range counts. */
    if (step.kind == PT_STEP_GAP && moved) {
        step.start_ns = PT_MAX(step.start_ns, query->from_ns);
        step.end_ns = PT_MIN(step.end_ns, until_ns);
        if (step.start_ns >= step.end_ns)
            return (struct pt_step){.kind = PT_STEP_SKIP};
    }
    uint64_t middle = step.start_ns + (step.end_ns - step.start_ns) / 2;
    if (middle < query->from_ns || middle >= until_ns)
        step.kind = PT_STEP_SKIP;
    if (query->window_ns)
        step.window = middle / query->window_ns;
    return step;
}
