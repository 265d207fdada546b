#include "record/timeline.h"

#include "lib/base/clock.h"
#include "lib/base/output.h"
#include "lib/base/parse.h"
#include "lib/model/facts.h"

#include <time.h>

/* Each new phase means writing the schema again, with all the earlier ones. */
enum {
    MOST_PHASES = 1024
};

void timeline_deinit(struct timeline *timeline)
{
    pt_schema_deinit(&timeline->schemas[0]);
    pt_schema_deinit(&timeline->schemas[1]);
    pt_vec_deinit(&timeline->readings);
    pt_vec_deinit(&timeline->states);
    each_process_deinit(&timeline->each_process);
}

static struct pt_error *put(struct timeline *timeline, enum pt_record_kind kind)
{
    return timeline->sink->put(timeline->sink,
                               &(struct pt_record){.kind = kind, .schema = timeline->schema});
}

struct pt_error *timeline_begin(struct timeline *timeline)
{
    const struct pt_schema *last = timeline->schema;
    struct pt_schema *schema = &timeline->schemas[last == timeline->schemas];
    PT_TRY(pt_schema_copy(schema, timeline->common));
    schema->run_id = last ? last->run_id : pt_random_id();
    schema->part = last ? last->part + 1 : 0;
    schema->epoch_ns = last ? last->epoch_ns : pt_clock_ns(CLOCK_REALTIME);
    PT_TRY(pt_targets_describe(timeline->targets, schema));
    PT_TRY(tools_describe(&timeline->tools, schema));
    PT_TRY(context_describe(timeline->context, schema));
    PT_TRY(each_process_describe(&timeline->each_process, schema));
    mem_capture_begin(timeline->capture, schema);
    if (last && timeline->phase)
        PT_TRY(pt_schema_phase(schema, last->phases.at[timeline->phase - 1], &timeline->phase));
    for (int id = 0; id < PT_TABLE_COUNT; id++)
        timeline->begun_with[id] = pt_table_length(schema, id);
    timeline->schema = schema;
    timeline->readings.len = timeline->states.len = 0;
    timeline->missed_ticks = 0;
    timeline->own_cpu_ns = pt_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    return put(timeline, PT_RECORD_BEGIN);
}

static struct pt_error *end_segment(struct timeline *timeline)
{
    struct pt_schema *schema = timeline->schema;
    PT_TRY(pt_targets_end_segment(timeline->targets));
    PT_TRY(pt_fact_set_number(schema, PT_FACT_MISSED_TICKS, timeline->missed_ticks));
    PT_TRY(pt_fact_set_number(schema, PT_FACT_RECORDER_CPU_NS,
                              pt_clock_ns(CLOCK_PROCESS_CPUTIME_ID) - timeline->own_cpu_ns));
    return put(timeline, PT_RECORD_END);
}

void timeline_start(struct timeline *timeline, uint64_t origin_ns)
{
    timeline->origin_ns = origin_ns;
    timeline->schema->epoch_ns = pt_clock_ns(CLOCK_REALTIME);
    timeline->schema->revision++;
}

static struct pt_error *fill(struct timeline *timeline, uint32_t flags,
                             struct pt_snapshot *snapshot)
{
    size_t count = timeline->schema->series.len;
    PT_TRY(pt_vec_resize(&timeline->readings, count));
    PT_TRY(pt_vec_resize(&timeline->states, count));
    pt_targets_fill(timeline->targets, timeline->readings.at, timeline->states.at);
    tools_fill(&timeline->tools, timeline->readings.at, timeline->states.at);
    *snapshot = (struct pt_snapshot){timeline->time_ns,     flags,
                                     timeline->phase,       count,
                                     timeline->readings.at, timeline->states.at};
    return NULL;
}

static struct pt_error *put_snapshot(struct timeline *timeline, uint32_t flags)
{
    struct pt_record record = {.kind = PT_RECORD_SNAPSHOT, .schema = timeline->schema};
    PT_TRY(fill(timeline, flags, &record.snapshot));
    each_process_fill(&timeline->each_process, timeline->readings.at, timeline->states.at);
    context_fill(timeline->context, &record.snapshot);
    return timeline->sink->put(timeline->sink, &record);
}

struct pt_error *timeline_drain_samples(struct timeline *timeline, bool last)
{
    return mem_capture_drain(timeline->capture, timeline->origin_ns, last, timeline->sink);
}

static enum context_occasion occasion_of(const struct timeline *timeline, enum snapshot_cause cause)
{
    if (cause == SNAPSHOT_LAST || timeline->time_ns >= timeline->rotate_ns ||
        timeline_wants_segment(timeline))
        return CONTEXT_SEGMENT_ENDS;
    return cause == SNAPSHOT_TICK ? CONTEXT_TICK : CONTEXT_REQUEST;
}

static struct pt_error *read_context(struct timeline *timeline, enum snapshot_cause cause)
{
    if (!timeline->context)
        return NULL;
    const struct child *child = timeline->tools.child;
    uint64_t time_ns = cause == SNAPSHOT_TICK ? timeline->plan.due_ns : timeline->time_ns;
    if (timeline->each_process.kernel) {
        struct pt_snapshot counters;
        PT_TRY(fill(timeline, timeline->paused ? PT_SNAPSHOT_PAUSED : 0, &counters));
        PT_TRY(each_process_read(&timeline->each_process, timeline->schema, &counters,
                                 occasion_of(timeline, cause), time_ns));
    }
    return context_read(timeline->context, occasion_of(timeline, cause), time_ns,
                        child->ended ? &child->usage : NULL, timeline->schema);
}

static struct pt_error *put_sampled_tick(void *context, uint64_t time_ns)
{
    struct timeline *timeline = context;
    tools_pass(&timeline->tools, time_ns - timeline->time_ns);
    context_pass(timeline->context);
    timeline->time_ns = time_ns;
    timeline->sampled_ticks++;
    return put_snapshot(timeline, 0);
}

struct pt_error *timeline_snapshot(struct timeline *timeline, enum snapshot_cause cause)
{
    bool last = cause == SNAPSHOT_LAST;
    const struct child *child = timeline->tools.child;
    if (last)
        PT_TRY(pt_targets_check_command(timeline->targets, child->ended ? &child->usage : NULL));
    timeline->plan.take = put_sampled_tick;
    timeline->plan.context = timeline;
    uint64_t time_ns;
    PT_TRY(pt_targets_read(timeline->targets, &timeline->plan, last, &time_ns));
    PT_TRY(tools_read(&timeline->tools, time_ns - timeline->time_ns, timeline->paused));
    timeline->time_ns = time_ns;
    PT_TRY(read_context(timeline, cause));
    if (pt_targets_outlived(timeline->targets)) {
        timeline->tools.cpu_state |= PT_INCOMPLETE;
        context_tasks_outlived(timeline->context);
    }
    PT_TRY(put_snapshot(timeline, timeline->paused ? PT_SNAPSHOT_PAUSED : 0));
    if (last)
        PT_TRY(mem_capture_enable(timeline->capture, false));
    return timeline_drain_samples(timeline, last);
}

struct pt_error *timeline_mark(struct timeline *timeline, const char *name)
{
    return pt_schema_phase(timeline->schema, name, &timeline->phase);
}

bool timeline_wants_segment(const struct timeline *timeline)
{
    const struct pt_schema *schema = timeline->schema;
    /* Half of the room that was left, so that a table that starts large is not always full. */
    for (int id = 0; id < PT_TABLE_COUNT; id++)
        if (pt_table_length(schema, id) > (timeline->begun_with[id] + pt_table(id)->most_rows) / 2)
            return true;
    return schema->phases.len >= MOST_PHASES || pt_targets_want_segment(timeline->targets) ||
           mem_capture_wants_segment(timeline->capture);
}

struct pt_error *timeline_split(struct timeline *timeline, bool new_file)
{
    PT_TRY(end_segment(timeline));
    if (new_file)
        PT_TRY(put(timeline, PT_RECORD_NONE));
    PT_TRY(timeline_begin(timeline));
    return put_snapshot(timeline, PT_SNAPSHOT_BASE);
}

struct pt_error *timeline_end(struct timeline *timeline, const struct child *child)
{
    const struct {
        const char *key;
        uint64_t value;
    } facts[] = {
        {PT_FACT_EXIT_STATUS, (uint64_t)child->status},
        {PT_FACT_USER_NS, timeval_ns(child->usage.ru_utime)},
        {PT_FACT_SYSTEM_NS, timeval_ns(child->usage.ru_stime)},
        {PT_FACT_MAX_RSS_KIB, (uint64_t)child->usage.ru_maxrss},
    };
    for (size_t i = 0; child->ended && i < PT_COUNT(facts); i++)
        PT_TRY(pt_fact_set_number(timeline->schema, facts[i].key, facts[i].value));
    if (child->stopped_by)
        PT_TRY(pt_fact_set(timeline->schema, PT_FACT_STOPPED_BY, child->stopped_by));
    return end_segment(timeline);
}
