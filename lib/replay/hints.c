/* Tells a source what it may skip, add up or defer, from what the replay's queries need. */
#include "lib/replay/replay_state.h"

/* In shorter windows, fetching the readings at each end costs more than being given them all. */
enum {
    FEWEST_DEFERRED_INTERVALS = 16
};

static bool has_intervals(const struct query *query)
{
    return !query->over && query->answer.query.intervals && !query->answer.query.window_ns;
}

/* A query that no series fits is refused at the next snapshot, and need not be served. */
static bool is_served(const struct query *query)
{
    return !query->over && (query->answer.layout.fits || !query->answer.layout.has_cpu);
}

/* Whether the queries know the segment's schema as it is, and take its readings as they are. */
static bool is_ready(const struct replay *replay)
{
    const struct pt_schema *schema = replay->input.schema;
    return replay->gets_all && schema != &replay->kept &&
           replay->revision == schema->revision + 1 && !replay->core_shares.needed;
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
            has_intervals(*query) ? split_groups(replay, &(*query)->answer, &pairs) : NULL;
        pt_keys_deinit(&pairs);
        PT_TRY(error);
    }
    PT_EACH (query, &replay->queries) {
        struct pt_answer *answer = &(*query)->answer;
        PT_TRY(pt_vec_resize(&answer->slot_of_group, replay->group_count));
        for (size_t i = 0; i < replay->group_of_series.len && has_intervals(*query); i++)
            if (replay->group_of_series.at[i] != PT_NONE)
                answer->slot_of_group.at[replay->group_of_series.at[i]] =
                    answer->layout.slot_of_series.at[i];
    }
    return NULL;
}

/* Whether a deferred batch is a window for each interval. */
static bool splits_batch(const struct query *query, uint32_t intervals)
{
    const struct pt_coarseness *coarse = &query->answer.query.coarse;
    return has_intervals(query) && !(coarse->most && intervals <= coarse->most(coarse->context));
}

/* It helps the queries with long windows, if those that want each interval take subtotals. */
static bool defers(void *context, uint32_t intervals, uint64_t duration_ns)
{
    struct replay *replay = context;
    bool helps = false;
    /* A short first batch is often its segment's only one, and would then be read twice. */
    if (!is_ready(replay) || (!replay->latest_ns && intervals < FEWEST_DEFERRED_INTERVALS))
        return false;
    PT_EACH (query, &replay->queries) {
        const struct pt_answer *answer = &(*query)->answer;
        uint64_t window_ns = answer->query.window_ns;
        if (!is_served(*query))
            continue;
        if (answer->layout.level_series.len ||
            (window_ns && window_ns / FEWEST_DEFERRED_INTERVALS < duration_ns / intervals))
            return false;
        answer->shared->per_interval = splits_batch(*query, intervals);
        if (answer->shared->per_interval ? !pt_answer_takes_subtotals(answer)
                                         : !pt_deltas_have_room(&answer->shared->deltas))
            return false;
        helps |= !answer->shared->per_interval;
    }
    return helps;
}

static uint64_t merges(void *context)
{
    struct replay *replay = context;
    struct pt_position *input = &replay->input;
    /* Only a counted interval of this segment shows that the range has begun. */
    if (input->step.kind != PT_STEP_COUNT)
        return 0;
    uint64_t until_ns = pt_timeline_range(&input->timeline, &first_answer(replay)->query).until_ns;
    PT_EACH (listener, &replay->listeners)
        until_ns = listener->each_interval ? 0 : until_ns;
    PT_EACH (query, &replay->queries)
        if (!(*query)->over)
            until_ns = PT_MIN(until_ns, pt_answer_merges_until(&(*query)->answer));
    return until_ns;
}

static bool groups(void *context, bool deferred, struct pt_grouping *grouping)
{
    struct replay *replay = context;
    bool helps = false;
    if (!is_ready(replay))
        return false;
    PT_EACH (query, &replay->queries) {
        const struct pt_answer *answer = &(*query)->answer;
        if (!is_served(*query) || (deferred && !answer->shared->per_interval))
            continue;
        if (!pt_answer_takes_subtotals(answer))
            return false;
        helps = true;
    }
    if (!helps)
        return false;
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
    options->groups = groups;
    options->defers = defers;
    options->merges = merges;
    options->wants_context = wants_context;
    options->context = sink;
}
