#include "lib/replay/replay.h"

#include "lib/base/parse.h"
#include "lib/model/facts.h"
#include "lib/replay/answer.h"
#include "lib/replay/core_shares.h"
#include "lib/replay/seen.h"

struct query {
    struct pt_answer answer;
    struct pt_shared_deltas deltas; /* unused if it shares those of an earlier query */
    bool *refused;
    bool over; /* it gets no more records */
};

struct replay {
    struct pt_sink sink;
    struct pt_log log;
    PT_VEC(struct query *) queries;
    PT_VEC(struct pt_shared_deltas *) deltas; /* those that some query still uses */
    PT_VEC(struct pt_listener) listeners;

    struct pt_position input;
    struct pt_schema kept;
    uint64_t revision;  /* of the schema that the queries know, plus 1 */
    uint64_t latest_ns; /* the time of the segment's latest snapshot */
    bool gets_all; /* of the segments, as far as it knows: those of a case may go to another replay
                    */
    struct pt_seen_runs seen;
    struct pt_core_shares core_shares;
    struct pt_row_ids ids;

    /* Series are in one group if every query puts them in one slot. Empty until a source asks. */
    PT_VEC(uint32_t) group_of_series;
    size_t group_count;
};

static const struct pt_answer *first_answer(const struct replay *replay)
{
    return &replay->queries.at[0]->answer;
}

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
    input->run.unfinished = false;
    replay->gets_all = !pt_fact(schema, PT_FACT_CASE);
    input->run.on_clock |= on_clock;
    replay->revision = replay->latest_ns = 0;
    pt_core_shares_deinit(&replay->core_shares);
    PT_EACH (shared, &replay->deltas)
        pt_deltas_deinit(&(*shared)->deltas);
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
    PT_EACH (shared, &replay->deltas) {
        struct pt_deltas *deltas = &(*shared)->deltas;
        deltas->backwards = 0;
        if (record->subtotals)
            continue;
        if (wanted && !lost)
            pt_deltas_add(deltas, snapshot);
        else
            pt_deltas_skip(deltas, snapshot, lost);
    }
    return wanted ? for_all(replay, pt_answer_end_step) : NULL;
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
    pt_core_shares_correct(&replay->core_shares, replay->input.schema, &corrected.snapshot);
    return add_snapshot(replay, &corrected);
}

static void destroy(struct pt_sink *sink)
{
    struct replay *replay = (struct replay *)sink;
    PT_EACH (query, &replay->queries) {
        pt_answer_deinit(&(*query)->answer);
        pt_deltas_deinit(&(*query)->deltas.deltas);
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
    return a->intervals == b->intervals;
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

static bool wants(void *context, const struct pt_schema *schema, uint32_t series)
{
    const struct replay *replay = context;
    if (!replay->gets_all || pt_core_shares_uses(&replay->core_shares, schema, series))
        return true;
    PT_EACH (query, &replay->queries) {
        const struct pt_layout *layout = &(*query)->answer.layout;
        if (!(*query)->over &&
            (series >= layout->slot_of_series.len || layout->slot_of_series.at[series] != PT_NONE))
            return true;
    }
    return false;
}

static bool wants_context(void *context, const struct pt_schema *schema)
{
    const struct replay *replay = context;
    PT_EACH (query, &replay->queries) {
        const struct pt_layout *layout = &(*query)->answer.layout;
        if (!(*query)->over &&
            (layout->has_context || layout->slot_of_context.len < schema->context.len))
            return true;
    }
    return !replay->gets_all;
}

/* Splits the groups so that all series of one have the same slot in this answer too. */
static struct pt_error *split_groups(struct replay *replay, const struct pt_answer *answer,
                                     struct pt_keys *pairs)
{
    for (size_t i = 0; i < replay->group_of_series.len; i++) {
        uint32_t *group = &replay->group_of_series.at[i];
        const uint32_t pair[] = {*group, answer->layout.slot_of_series.at[i]};
        if (pair[0] != PT_NONE || pair[1] != PT_NONE)
            PT_TRY(pt_keys_add(pairs, pair, sizeof pair, group));
    }
    replay->group_count = pairs->list.len;
    return NULL;
}

static struct pt_error *make_groups(struct replay *replay)
{
    PT_TRY(pt_vec_resize(&replay->group_of_series, replay->input.schema->series.len));
    PT_EACH (group, &replay->group_of_series)
        *group = PT_NONE;
    PT_EACH (query, &replay->queries) {
        struct pt_keys pairs = {0};
        struct pt_error *error =
            (*query)->over ? NULL : split_groups(replay, &(*query)->answer, &pairs);
        pt_keys_deinit(&pairs);
        PT_TRY(error);
    }
    PT_EACH (query, &replay->queries) {
        struct pt_answer *answer = &(*query)->answer;
        PT_TRY(pt_vec_resize(&answer->slot_of_group, replay->group_count));
        for (size_t i = 0; i < replay->group_of_series.len && !(*query)->over; i++)
            if (replay->group_of_series.at[i] != PT_NONE)
                answer->slot_of_group.at[replay->group_of_series.at[i]] =
                    answer->layout.slot_of_series.at[i];
    }
    return NULL;
}

static bool groups(void *context, struct pt_grouping *grouping)
{
    struct replay *replay = context;
    if (!replay->gets_all || replay->revision != replay->input.schema->revision + 1 ||
        replay->core_shares.needed)
        return false;
    /* A query that no series fits is refused at the next snapshot, and need not be served. */
    PT_EACH (query, &replay->queries) {
        const struct pt_answer *answer = &(*query)->answer;
        bool doomed = answer->layout.has_cpu && !answer->layout.fits;
        if (!(*query)->over && !doomed && !pt_answer_takes_subtotals(answer))
            return false;
    }
    /* Without memory for groups, the readings still give the same frames. */
    struct pt_error *error = replay->group_of_series.len ? NULL : make_groups(replay);
    if (error)
        replay->group_of_series.len = 0;
    pt_error_destroy(error);
    *grouping = (struct pt_grouping){replay->group_of_series.at, replay->group_count};
    return replay->group_of_series.len > 0;
}

void pt_replay_hint(struct pt_sink *sink, struct pt_read_options *options)
{
    const struct pt_query *query = &first_answer((struct replay *)sink)->query;
    options->skip_samples = true;
    pt_query_hint_time(query, options);
    options->wants = query->events.len || query->cpus.len ? wants : NULL;
    options->groups = query->intervals && !query->window_ns ? groups : NULL;
    options->wants_context = wants_context;
    options->context = sink;
}
