#include "report/diff/compare.h"

#include "lib/base/number.h"
#include "lib/model/context.h"
#include "report/base/clock_time.h"
#include "report/diff/breakdown.h"
#include "report/diff/conditions.h"
#include "report/diff/contention.h"
#include "report/diff/judge.h"
#include "report/diff/words.h"
#include "report/summary/context_summary.h"

struct comparison {
    bool has_contention, has_counts[DIFF_SIDES];
    struct pt_keys unmatched[DIFF_SIDES]; /* of the names after -e */

    /* Of the side that is being read: */
    const char *path;
    struct diff_run_choice choice;
    struct pt_sink *replay;
    struct diff_collector collector;
    uint32_t run;

    struct pt_row_ids ids;
    struct diff_names names;
    struct diff_matching matching;
    struct diff_conditions conditions;
    struct diff_breakdown breakdown;
    struct diff_contention contention;
    struct context_summary context[DIFF_SIDES];
    pt_strings gated_context;
};

static struct pt_error *hear(void *context, const struct pt_announcement *announcement)
{
    struct comparison *self = context;
    const struct pt_query *query = &self->collector.query;
    enum diff_side side = self->collector.side;
    if (!self->run && !pt_query_over_time(query) && !query->per_run)
        PT_TRY(diff_breakdown_attach(&self->breakdown, &self->collector, announcement->schema,
                                     self->replay));
    /* The runs of a timeline are as one. */
    if (!self->run || !announcement->on_clock || query->per_run)
        self->run = announcement->run;
    self->has_counts[side] |= announcement->schema->events.len > 0;
    return diff_conditions_hear(&self->conditions, side, announcement);
}

/* The replay gets the counts, and `contention` the memory samples. */
static struct pt_error *put(void *context, const struct pt_record *record)
{
    struct comparison *self = context;
    bool chosen;
    struct pt_error *error = diff_choose_record(&self->choice, record, &chosen);
    if (!error && chosen)
        error = self->replay->put(self->replay, record);
    if (!error && chosen && self->has_contention)
        error = diff_contention_put(&self->contention, self->collector.side, self->run, record);
    return pt_error_at(error, "%s", self->path);
}

static struct pt_error *replay_side(struct comparison *self, struct diff_request *request,
                                    enum diff_side side)
{
    struct inputs *files = &request->files[side];
    struct pt_query query = diff_collector_query(&self->collector);
    PT_TRY(pt_replay_create(&query, &files->reading.log,
                            (struct pt_frame_sink){diff_collect_frame, &self->collector},
                            &self->replay));
    PT_TRY(pt_replay_listen(self->replay, (struct pt_listener){hear, self}));
    PT_TRY(context_summary_attach(&self->context[side], &self->collector.query, self->replay));
    if (request->pages)
        PT_TRY(page_data_attach(&request->pages[side], &query, false, self->replay));
    if (request->rates && !pt_query_over_time(&query)) {
        query.intervals = true;
        PT_TRY(pt_replay_add(self->replay, &query,
                             (struct pt_frame_sink){diff_collect_interval, &self->collector},
                             NULL));
    }
    /* The replay can give no hints about runs that it does not see. */
    if (!self->choice.first)
        pt_replay_hint(self->replay, &files->reading);
    /* A file that was read whole for the base has had its warnings. */
    if (side == DIFF_NEW && request->runs[DIFF_BASE].first &&
        files->paths == request->files[DIFF_BASE].paths)
        files->reading.log = (struct pt_log){0};
    files->reading.skip_samples = !self->has_contention;
    return inputs_read(files, put, self);
}

static struct pt_error *read_side(struct comparison *self, struct diff_request *request,
                                  enum diff_side side)
{
    const struct pt_query *query = &request->queries[side];
    self->collector = (struct diff_collector){&self->matching, side, *query, .resources = true};
    self->collector.query.unmatched = &self->unmatched[side];
    /* The replay numbers only the runs that were chosen. */
    struct pt_when *when = &self->collector.query.when;
    if (request->runs[side].first && request->runs[side].first <= when->of_runs.len) {
        when->of_runs.at += request->runs[side].first - 1;
        when->of_runs.len -= request->runs[side].first - 1;
    }
    self->collector.query.context_names = self->gated_context;
    self->conditions.sides[side].read_in_part = query->from_ns || query->until_ns;
    self->path = request->files[side].paths[0];
    self->choice = request->runs[side];
    self->collector.runs_before = self->choice.first ? self->choice.first - 1 : 0;
    self->has_contention = !pt_query_over_time(query) && !request->rates;
    self->run = 0;
    diff_contention_begin(&self->contention, &self->matching, &self->collector.query);
    struct pt_error *error = replay_side(self, request, side);
    pt_sink_destroy(self->replay);
    self->replay = NULL;
    PT_EACH (entry, &self->matching.entries)
        diff_tally_end_intervals(&entry->sides[side]);
    return error;
}

/* An event that one side has is a missing row; one that neither has is a mistake. */
static struct pt_error *check_events(const struct comparison *self)
{
    for (int side = 0; side < DIFF_SIDES; side++)
        PT_EACH (name, &self->unmatched[side].list)
            if (!self->has_counts[!side] ||
                pt_keys_find(&self->unmatched[!side], name->bytes, name->size) != PT_NONE)
                return pt_fail(PT_ERROR_USAGE,
                               "no event of either side matches '%s'; without -e, all are listed",
                               name->bytes);
    return NULL;
}

static struct pt_error *label_side(const struct diff_request *request, enum diff_side side,
                                   struct diff_result *result)
{
    const struct pt_query *query = &request->queries[side];
    char from[PT_NUMBER_BYTES], until[PT_NUMBER_BYTES];
    pt_print_fixed(from, query->from_ns, 9);
    pt_print_fixed(until, query->until_ns, 9);
    struct pt_buf label = {0};
    pt_buf_puts(&label, request->files[side].paths[0]);
    const struct diff_run_choice *runs = &request->runs[side];
    if (runs->first < runs->last)
        pt_buf_printf(&label, " runs %u-%u", runs->first, runs->last);
    else if (runs->first)
        pt_buf_printf(&label, " run %u", runs->first);
    if (query->when.dated && query->from_ns && query->until_ns != UINT64_MAX)
        pt_buf_printf(&label, " from %s", clock_text_range(query->from_ns, query->until_ns).text);
    else if (query->when.typed)
        pt_buf_printf(&label, " at %s", query->when.typed);
    else if (query->until_ns)
        pt_buf_printf(&label, " from %s to %s s", from, until);
    else if (query->from_ns)
        pt_buf_printf(&label, " from %s s on", from);
    return diff_result_keep(result, &label, &result->sides[side].label);
}

/* A gate asks for the context that it names. */
static struct pt_error *find_gated_context(struct comparison *self, const diff_limits *limits,
                                           struct diff_result *result)
{
    PT_EACH (limit, limits) {
        if (!pt_context_is_named(limit->text))
            continue;
        const char *name = pt_arena_copy(&result->arena, limit->text, limit->name_size);
        PT_TRY(name ? pt_vec_push(&self->gated_context, name) : pt_fail_memory());
    }
    return NULL;
}

static struct pt_error *report_context(struct comparison *self, struct diff_result *result)
{
    for (int topic = 0; topic < CONTEXT_TOPICS; topic++) {
        struct diff_context context = {context_topic_name(topic)};
        for (int side = 0; side < DIFF_SIDES; side++)
            PT_TRY(
                diff_result_keep(result, &self->context[side].lines[topic], &context.lines[side]));
        if (*context.lines[DIFF_BASE] || *context.lines[DIFF_NEW])
            PT_TRY(pt_vec_push(&result->context, context));
    }
    return NULL;
}

static bool is_empty(const struct diff_row *row)
{
    return !row->sides[DIFF_BASE].values.len && !row->sides[DIFF_NEW].values.len && !row->gated;
}

static bool is_empty_event(const struct diff_row *row)
{
    return (row->kind == DIFF_EVENT || row->kind == DIFF_CONTEXT) && is_empty(row);
}

/* Rows without any value would only be clutter; a remark names their events. */
static struct pt_error *drop_empty_rows(struct diff_result *result)
{
    struct pt_buf names = {0};
    diff_add_names(&names, result, is_empty_event);
    size_t kept = 0;
    PT_EACH (row, &result->rows)
        if (!is_empty(row))
            result->rows.at[kept++] = *row;
    result->rows.len = kept;
    struct pt_error *error = pt_buf_check(&names);
    if (!error && names.len)
        error = diff_result_say(result, &result->remarks,
                                "Left out where neither side has a count: %.600s.",
                                pt_buf_text(&names));
    pt_buf_deinit(&names);
    return error;
}

static struct pt_error *compare(struct comparison *self, struct diff_request *request,
                                struct diff_result *result)
{
    bool damaged = false;
    result->rates = request->rates;
    result->strict = request->strict;
    PT_TRY(find_gated_context(self, &request->limits, result));
    if (request->order.sort)
        PT_TRY(pt_vec_push(&self->gated_context, request->order.sort));
    for (int side = 0; side < DIFF_SIDES; side++) {
        PT_TRY(read_side(self, request, side));
        PT_TRY(label_side(request, side, result));
        damaged |= request->files[side].health.damaged > 0;
    }
    if (damaged)
        PT_TRY(diff_result_say(result, &result->doubts, "damaged parts of the input were skipped"));
    PT_TRY(check_events(self));
    PT_TRY(diff_contention_finish(&self->contention));
    PT_TRY(diff_conditions_report(&self->conditions, result));
    PT_TRY(diff_judge(&self->matching, self->conditions.modes.unlike, result));
    PT_TRY(diff_breakdown_report(&self->breakdown, result));
    PT_TRY(report_context(self, result));
    PT_TRY(diff_check_limits(&request->limits, result));
    PT_TRY(drop_empty_rows(result));
    return diff_add_remarks(result);
}

struct pt_error *diff_compare(struct diff_request *request, struct diff_result *result)
{
    uint32_t summary_runs = (uint32_t)PT_MIN(request->summary_runs, UINT32_MAX);
    struct comparison self = {
        .matching = {&self.names, &self.ids, request->rates, summary_runs},
        .conditions = {.modes.names = &self.names, .summary_runs = summary_runs},
    };
    struct pt_error *error = compare(&self, request, result);
    diff_contention_deinit(&self.contention);
    diff_breakdown_deinit(&self.breakdown);
    diff_conditions_deinit(&self.conditions);
    diff_matching_deinit(&self.matching);
    diff_names_deinit(&self.names);
    pt_row_ids_deinit(&self.ids);
    pt_vec_deinit(&self.gated_context);
    for (int side = 0; side < DIFF_SIDES; side++) {
        pt_keys_deinit(&self.unmatched[side]);
        context_summary_deinit(&self.context[side]);
    }
    return error;
}
