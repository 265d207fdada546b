#include "lib/replay/timeline.h"

#include "lib/base/parse.h"

static struct pt_error *refuse_cuts(uint64_t from_ns, uint64_t until_ns)
{
    const char *advice = "give cuts that do not overlap, oldest first";
    if (until_ns == UINT64_MAX)
        return pt_fail(PT_ERROR_USAGE,
                       "a run is given from %.3f s on, after it was given up to its end: %s",
                       (double)from_ns / PT_SECOND, advice);
    return pt_fail(PT_ERROR_USAGE,
                   "a run is given from %.3f s on, after it was given up to %.3f s: %s",
                   (double)from_ns / PT_SECOND, (double)until_ns / PT_SECOND, advice);
}

static bool same_range(struct pt_range a, struct pt_range b)
{
    return a.from_ns == b.from_ns && a.until_ns == b.until_ns;
}

static bool same_run(const struct pt_timeline *last, const struct pt_timeline *next)
{
    if (!last->run || next->run_id != last->run_id)
        return false;
    /* A whole run that comes again counts again. */
    if (next->run_id)
        return next->part || last->part || next->cut || last->cut;
    /* Version 1.0 gave cuts of perf's files no id, so only their date can tell. */
    return next->cut && last->cut && next->epoch_ns && next->epoch_ns == last->epoch_ns &&
           !same_range(next->range, last->range);
}

struct pt_error *pt_timeline_begin(struct pt_timeline *timeline, const struct pt_query *query,
                                   const struct pt_schema *schema, bool *new_run)
{
    if (query && schema->flags & PT_SCHEMA_NO_TIME &&
        (query->window_ns || query->from_ns || query->until_ns))
        return pt_fail(PT_ERROR_USAGE, "the input has no times to choose by (perf stat needs -I)");
    struct pt_timeline next = {.run = timeline->run,
                               .run_id = schema->run_id,
                               .epoch_ns = schema->epoch_ns,
                               .part = schema->part,
                               .schema = schema};
    next.cut = pt_range_get(schema, &next.range);
    *new_run = !same_run(timeline, &next);
    if (*new_run) {
        next.run++;
        *timeline = next;
        return NULL;
    }
    /* Each cut has all of its run's parts, so the next cut starts them again. */
    bool again = next.part <= timeline->part, cuts = next.cut || timeline->cut;
    if (again && !cuts)
        return pt_fail(
            PT_ERROR_USAGE,
            "part %u of a run comes after part %u: give its files once each, oldest first",
            next.part + 1, timeline->part + 1);
    if (again && next.range.from_ns < timeline->range.until_ns)
        return refuse_cuts(next.range.from_ns, timeline->range.until_ns);
    next.joining = timeline->joining || !same_range(next.range, timeline->range);
    next.started = timeline->started;
    next.time_ns = timeline->time_ns;
    *timeline = next;
    return NULL;
}

struct pt_error *pt_timeline_check_date(const struct pt_timeline *timeline)
{
    if (timeline->undated)
        return pt_fail(PT_ERROR_USAGE, "the input does not say when it was recorded, so it has no "
                                       "clock times; give --time in seconds, without --clock");
    return NULL;
}

struct pt_error *pt_timeline_check(const struct pt_timeline *timeline)
{
    PT_TRY(pt_timeline_check_date(timeline));
    return timeline->overlaps ? pt_fail(PT_ERROR_USAGE,
                                        "two cuts of a run overlap before %.3f s: cut both from "
                                        "the same file",
                                        (double)timeline->time_ns / PT_SECOND)
                              : NULL;
}

struct pt_range pt_timeline_range(struct pt_timeline *timeline, const struct pt_query *query)
{
    timeline->undated |= query->when.clock && !timeline->schema->epoch_ns;
    return pt_query_range(query, timeline->schema, timeline->run);
}

struct pt_step pt_timeline_step(struct pt_timeline *timeline, const struct pt_query *query,
                                const struct pt_snapshot *snapshot)
{
    struct pt_step step = {PT_STEP_COUNT, timeline->time_ns,
                           PT_MAX(snapshot->time_ns, timeline->time_ns),
                           pt_query_shift(query, timeline->schema)};
    const struct pt_range range = pt_timeline_range(timeline, query);
    bool moved = step.end_ns > step.start_ns;
    if (snapshot->flags & PT_SNAPSHOT_GAP)
        step.kind = PT_STEP_GAP;
    else if (snapshot->flags & PT_SNAPSHOT_BASE)
        step.kind = timeline->started && moved ? PT_STEP_GAP : PT_STEP_SKIP;
    timeline->overlaps |= timeline->joining && snapshot->time_ns < timeline->time_ns;
    timeline->joining = false;
    timeline->started = true;
    timeline->time_ns = step.end_ns;

    /* A gap hides many intervals, so any part of it that is in the range counts. */
    if (step.kind == PT_STEP_GAP && moved) {
        step.start_ns = PT_MAX(step.start_ns, range.from_ns);
        step.end_ns = PT_MIN(step.end_ns, range.until_ns);
        if (step.start_ns >= step.end_ns)
            return (struct pt_step){.kind = PT_STEP_SKIP};
    }
    uint64_t middle = step.start_ns + (step.end_ns - step.start_ns) / 2;
    if (!pt_range_has(range, middle))
        step.kind = PT_STEP_SKIP;
    return step;
}
