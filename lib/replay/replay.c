#include "lib/base/parse.h"
#include "lib/model/facts.h"
#include "lib/replay/replay_state.h"

static void end_query(struct replay *replay, struct query *ended)
{
    ended->over = true;
    PT_EACH (query, &replay->queries)
        if (!(*query)->over && (*query)->answer.shared == ended->answer.shared)
            return;
    PT_EACH (deltas, &replay->deltas)
        if (*deltas == ended->answer.shared)
            *deltas = replay->deltas.at[--replay->deltas.len];
}

/* Consumes the error if the replay can go on without the query. */
static struct pt_error *refuse(struct replay *replay, size_t index, struct pt_error *error)
{
    struct query *query = replay->queries.at[index];
    if (!index || pt_error_kind(error) != PT_ERROR_USAGE)
        return error;
    pt_error_destroy(error);
    end_query(replay, query);
    if (query->refused)
        *query->refused = true;
    return NULL;
}

/* Takes every query through a step, the first query last. */
static inline struct pt_error *for_all(struct replay *replay,
                                       struct pt_error *(*step)(struct pt_answer *))
{
    for (size_t i = replay->queries.len; i--;) {
        struct query *query = replay->queries.at[i];
        struct pt_error *error = query->over ? NULL : step(&query->answer);
        if (error)
            PT_TRY(refuse(replay, i, error));
    }
    PT_EACH (shared, &replay->deltas) {
        if ((*shared)->folded)
            pt_deltas_clear(&(*shared)->deltas);
        (*shared)->folded = false;
    }
    return NULL;
}

static struct pt_error *announce(const struct replay *replay, struct pt_announcement announcement)
{
    announcement.on_clock |= announcement.kind != PT_RUN_BEGINS && replay->input.run.on_clock;
    announcement.on_clock &= pt_can_be_on_clock(announcement.schema);
    PT_EACH (listener, &replay->listeners)
        PT_TRY(listener->hear(listener->context, &announcement));
    return NULL;
}

static struct pt_error *grow(struct replay *replay)
{
    const struct pt_schema *schema = replay->input.schema;
    if (replay->revision == schema->revision + 1)
        return NULL;
    replay->revision = schema->revision + 1;
    replay->group_of_series.len = 0;
    replay->input.has_events |= schema->events.len || schema->context.len;
    replay->input.has_context |= schema->context.len > 0;
    PT_TRY(pt_core_shares_grow(&replay->core_shares, schema));
    PT_EACH (shared, &replay->deltas)
        PT_TRY(pt_deltas_grow(&(*shared)->deltas, schema));
    return for_all(replay, pt_answer_grow);
}

static struct pt_error *begin_run(struct replay *replay, uint32_t run,
                                  const struct pt_schema *schema, bool on_clock)
{
    PT_TRY(announce(replay,
                    (struct pt_announcement){PT_RUN_BEGINS, run, schema, .on_clock = on_clock}));
    PT_TRY(for_all(replay, pt_answer_end_run));
    PT_EACH (query, &replay->queries)
        if (run > 1 && (*query)->answer.query.last_run == run - 1)
            end_query(replay, *query);
    replay->input.run = (struct pt_run_state){.headless = schema->part > 0};
    return NULL;
}

static struct pt_error *begin_segment(struct replay *replay, const struct pt_record *record)
{
    const struct pt_schema *schema = record->schema;
    const struct pt_answer *first = first_answer(replay);
    struct pt_position *input = &replay->input;
    struct pt_timeline timeline = input->timeline;
    bool new_run, on_clock = first->query.when.clock || record->rotated;
    PT_TRY(pt_timeline_begin(&timeline, &first->query, schema, &new_run));
    PT_TRY(pt_seen_runs_add(&replay->seen, &input->timeline, &timeline,
                            first->runs && !on_clock ? &replay->log : NULL));
    if (new_run)
        PT_TRY(begin_run(replay, timeline.run, schema, on_clock));
    pt_incident_index_begin(&input->incidents, new_run ? NULL : &replay->kept);
    input->timeline = timeline;
    input->schema = schema;
    input->step = (struct pt_step){0};
    input->run.unfinished = false;
    replay->gets_all = !pt_fact(schema, PT_FACT_CASE);
    input->run.on_clock |= on_clock;
    replay->revision = replay->latest_ns = 0;
    pt_core_shares_deinit(&replay->core_shares);
    PT_EACH (shared, &replay->deltas)
        pt_shared_deltas_deinit(*shared);
    PT_TRY(for_all(replay, pt_answer_begin_segment));
    return grow(replay);
}

static void warn_incidents(const struct replay *replay)
{
    uint64_t lost = 0, offline = 0;
    PT_EACH (incident, &replay->input.schema->incidents) {
        lost += incident->kind == PT_INCIDENT_LOST_THREADS ? PT_MAX(incident->count, 1) : 0;
        if (incident->kind == PT_INCIDENT_OFFLINE && offline++ < 8)
            pt_warn(&replay->log, "CPU%d was offline from %.3f s to %.3f s", incident->cpu,
                    (double)incident->start_ns / PT_SECOND, (double)incident->end_ns / PT_SECOND);
    }
    if (lost)
        pt_warn(&replay->log, "the kernel dropped %llu records about threads",
                (unsigned long long)lost);
}

static struct pt_error *end_segment(struct replay *replay)
{
    struct pt_position *input = &replay->input;
    const struct pt_schema *schema = input->schema;
    PT_TRY(announce(replay, (struct pt_announcement){PT_SEGMENT_ENDS, input->timeline.run, schema,
                                                     .end_ns = replay->latest_ns}));
    PT_TRY(for_all(replay, pt_answer_end_segment));
    warn_incidents(replay);
    PT_EACH (incident, &schema->incidents)
        input->run.unfinished |= incident->kind == PT_INCIDENT_UNFINISHED;
    input->has_samples |= schema->flags & PT_SCHEMA_HAS_SAMPLES;
    input->incidents.revision = 0;
    input->schema = &replay->kept;
    return pt_schema_copy(&replay->kept, schema);
}

static struct pt_error *announce_interval(const struct replay *replay)
{
    const struct pt_position *input = &replay->input;
    const struct pt_snapshot *snapshot = &input->record->snapshot;
    struct pt_announcement interval = {PT_INTERVAL_LOST, input->timeline.run, input->schema,
                                       input->step.start_ns, input->step.end_ns};
    if (input->step.kind == PT_STEP_COUNT) {
        interval.kind =
            snapshot->flags & PT_SNAPSHOT_PAUSED ? PT_INTERVAL_PAUSED : PT_INTERVAL_COUNTED;
        interval.phase = snapshot->phase ? input->schema->phases.at[snapshot->phase - 1] : NULL;
    }
    return announce(replay, interval);
}

static struct pt_error *catch_up(struct replay *replay)
{
    PT_EACH (shared, &replay->deltas)
        PT_TRY(pt_shared_deltas_catch_up(*shared));
    return NULL;
}

static struct pt_error *add_snapshot(struct replay *replay, const struct pt_record *record)
{
    struct pt_position *input = &replay->input;
    const struct pt_snapshot *snapshot = &record->snapshot;
    replay->latest_ns = snapshot->time_ns;
    input->record = record;
    input->step = pt_timeline_step(&input->timeline, &first_answer(replay)->query, snapshot);
    PT_TRY(pt_timeline_check(&input->timeline));
    bool wanted = input->step.kind != PT_STEP_SKIP, lost = input->step.kind == PT_STEP_GAP;
    if (wanted && replay->listeners.len)
        PT_TRY(announce_interval(replay));
    input->counted |= wanted;
    input->run.has_gap |= lost;
    PT_TRY(for_all(replay, pt_answer_begin_step));
    PT_EACH (shared, &replay->deltas)
        PT_TRY(pt_shared_deltas_add(*shared, record, &input->step));
    if (record->deferred && record->deferred->ends_batch)
        PT_TRY(catch_up(replay));
    return wanted ? for_all(replay, pt_answer_end_step) : NULL;
}

/* Counting starts again from a base or a gap, so its readings are needed in any case. */
static struct pt_error *take_deferred(struct replay *replay, struct pt_record *record)
{
    const struct pt_deferred *deferred = record->deferred;
    if (!(record->snapshot.flags & (PT_SNAPSHOT_BASE | PT_SNAPSHOT_GAP)))
        return NULL;
    PT_TRY(catch_up(replay));
    record->deferred = NULL;
    return deferred->fetch(deferred->context, deferred->position, &record->snapshot);
}

static struct pt_error *put(struct pt_sink *sink, const struct pt_record *record)
{
    struct replay *replay = (struct replay *)sink;
    if (record->kind == PT_RECORD_NONE)
        return for_all(replay, pt_answer_finish);
    if (record->kind == PT_RECORD_BEGIN)
        return begin_segment(replay, record);
    if (record->kind == PT_RECORD_SAMPLES)
        return NULL;
    PT_TRY(grow(replay));
    if (record->kind == PT_RECORD_END)
        return end_segment(replay);
    struct pt_record corrected = *record;
    if (record->deferred)
        PT_TRY(take_deferred(replay, &corrected));
    pt_core_shares_correct(&replay->core_shares, replay->input.schema, &corrected.snapshot);
    return add_snapshot(replay, &corrected);
}

static void destroy(struct pt_sink *sink)
{
    struct replay *replay = (struct replay *)sink;
    PT_EACH (query, &replay->queries) {
        pt_answer_deinit(&(*query)->answer);
        pt_shared_deltas_deinit(&(*query)->deltas);
        free(*query);
    }
    pt_vec_deinit(&replay->queries);
    pt_vec_deinit(&replay->deltas);
    pt_vec_deinit(&replay->listeners);
    pt_vec_deinit(&replay->group_of_series);
    pt_seen_runs_deinit(&replay->seen);
    pt_core_shares_deinit(&replay->core_shares);
    pt_incident_index_deinit(&replay->input.incidents);
    pt_row_ids_deinit(&replay->ids);
    pt_schema_deinit(&replay->kept);
    free(replay);
}

/* Then they fold their deltas at the same moments. */
static bool have_same_windows(const struct pt_query *a, const struct pt_query *b)
{
    if (a->window_ns || b->window_ns || !(a->intervals || b->intervals))
        return a->window_ns == b->window_ns && a->per_phase == b->per_phase;
    return a->intervals == b->intervals && !a->coarse.most && !b->coarse.most;
}

struct pt_error *pt_replay_add(struct pt_sink *sink, const struct pt_query *asked,
                               struct pt_frame_sink out, bool *refused)
{
    struct replay *replay = (struct replay *)sink;
    PT_TRY(pt_vec_reserve(&replay->queries, replay->queries.len + 1));
    struct query *query = calloc(1, sizeof *query);
    if (!query)
        return pt_fail_memory();
    struct pt_answer *answer = &query->answer;
    *answer = (struct pt_answer){*asked, replay->log, out, &replay->input, &query->deltas};
    query->refused = refused;
    PT_EACH (earlier, &replay->queries) {
        answer->log = (struct pt_log){0};
        pt_query_take_time(&answer->query, &(*earlier)->answer.query);
        if (have_same_windows(asked, &(*earlier)->answer.query))
            answer->shared = (*earlier)->answer.shared;
    }
    replay->queries.at[replay->queries.len++] = query;
    if (answer->shared == &query->deltas)
        PT_TRY(pt_vec_push(&replay->deltas, answer->shared));
    return pt_answer_init(answer);
}

struct pt_error *pt_replay_listen(struct pt_sink *sink, struct pt_listener listener)
{
    return pt_vec_push(&((struct replay *)sink)->listeners, listener);
}

struct pt_row_ids *pt_replay_ids(struct pt_sink *sink)
{
    return ((struct replay *)sink)->input.ids;
}

struct pt_error *pt_replay_end_run(struct pt_sink *sink)
{
    return for_all((struct replay *)sink, pt_answer_end_run);
}

struct pt_error *pt_replay_create(const struct pt_query *query, const struct pt_log *log,
                                  struct pt_frame_sink out, struct pt_sink **sink)
{
    struct replay *replay = malloc(sizeof *replay);
    if (!replay)
        return pt_fail_memory();
    *replay = (struct replay){.sink = {put, destroy},
                              .log = log ? *log : (struct pt_log){0},
                              .input.ids = query->ids ? query->ids : &replay->ids};
    struct pt_error *error = pt_replay_add(&replay->sink, query, out, NULL);
    if (error)
        destroy(&replay->sink);
    else
        *sink = &replay->sink;
    return error;
}
