#include "report/diff/comparison.h"

#include "lib/model/facts.h"
#include "report/diff/breakdown.h"
#include "report/diff/conditions.h"
#include "report/diff/contention.h"
#include "report/diff/disturbance.h"
#include "report/diff/judge.h"
#include "report/diff/machine.h"
#include "report/diff/timing.h"
#include "report/diff/words.h"
#include "report/summary/context_summary.h"
#include "report/summary/page_data.h"

struct side {
    struct diff_comparison *comparison;
    struct pt_sink *replay; /* from its first record to its end */
    struct diff_collector collector;
    uint32_t run;
    bool has_counts;
    struct pt_keys unmatched; /* of the names after -e */
    struct context_summary context;
    struct diff_disturbance disturbance;
};

struct diff_comparison {
    const struct diff_request *request;
    struct side sides[DIFF_SIDES];
    bool has_contention;
    enum pt_stopping stopping;
    struct page_data *pages; /* NULL, or one for each side */

    struct pt_row_ids ids;
    struct diff_names names;
    struct diff_matching matching;
    struct diff_conditions conditions;
    struct diff_breakdown breakdown;
    struct diff_contention contention;
    pt_strings gated_context;
    struct pt_arena arena;
};

struct pt_error *diff_comparison_create(const struct diff_request *request,
                                        struct diff_comparison **comparison)
{
    struct diff_comparison *self = *comparison = malloc(sizeof *self);
    if (!self)
        return pt_fail_memory();
    uint32_t summary_runs = (uint32_t)PT_MIN(request->summary_runs, UINT32_MAX);
    *self = (struct diff_comparison){
        .request = request,
        .has_contention =
            !pt_query_over_time(request->queries) && !request->rates && !request->plan,
        .stopping = PT_STOPPING_SEQUENTIAL,
        .matching = {&self->names, &self->ids, request->rates, summary_runs,
                     request->plan ? &self->stopping : NULL},
        .conditions = {.modes.names = &self->names, .summary_runs = summary_runs},
    };
    if (request->pages && !(self->pages = calloc(DIFF_SIDES, sizeof *self->pages)))
        return pt_fail_memory();
    PT_TRY(diff_find_gated_context(&request->limits, &self->arena, &self->gated_context));
    /* --sort asks for the context that it names too. */
    return request->order.sort ? pt_vec_push(&self->gated_context, request->order.sort) : NULL;
}

void diff_comparison_destroy(struct diff_comparison *self)
{
    if (!self)
        return;
    for (int side = 0; side < DIFF_SIDES; side++) {
        pt_sink_destroy(self->sides[side].replay);
        pt_keys_deinit(&self->sides[side].unmatched);
        context_summary_deinit(&self->sides[side].context);
        diff_disturbance_deinit(&self->sides[side].disturbance);
    }
    pt_vec_deinit(&self->gated_context);
    pt_arena_deinit(&self->arena);
    diff_pages_destroy(self->pages);
    diff_contention_deinit(&self->contention);
    diff_breakdown_deinit(&self->breakdown);
    diff_conditions_deinit(&self->conditions);
    diff_matching_deinit(&self->matching);
    diff_names_deinit(&self->names);
    pt_row_ids_deinit(&self->ids);
    free(self);
}

static struct pt_error *hear(void *context, const struct pt_announcement *announcement)
{
    struct side *self = context;
    const struct pt_query *query = &self->collector.query;
    if (!self->run && !pt_query_over_time(query) && !query->per_run)
        PT_TRY(diff_breakdown_attach(&self->comparison->breakdown, &self->collector,
                                     announcement->schema, self->replay));
    if (!self->run && self->comparison->request->plan)
        PT_TRY(diff_disturbance_attach(&self->disturbance, announcement->schema, self->replay));
    /* The runs of a timeline are as one. */
    if (!self->run || !announcement->on_clock || query->per_run)
        self->run = announcement->run;
    self->has_counts |= announcement->schema->events.len > 0;
    return diff_conditions_hear(&self->comparison->conditions, self->collector.side, announcement);
}

static struct pt_error *create_replay(struct side *self, enum diff_side side)
{
    const struct diff_comparison *comparison = self->comparison;
    struct pt_query query = diff_collector_query(&self->collector);
    PT_TRY(pt_replay_create(&query, &comparison->request->files[side].reading.log,
                            (struct pt_frame_sink){diff_collect_frame, &self->collector},
                            &self->replay));
    PT_TRY(pt_replay_listen(self->replay, (struct pt_listener){hear, self}));
    PT_TRY(context_summary_attach(&self->context, &self->collector.query, self->replay));
    if (comparison->pages)
        PT_TRY(page_data_attach(&comparison->pages[side], &query, false, self->replay));
    if (!comparison->request->rates || pt_query_over_time(&query))
        return NULL;
    query.intervals = true;
    return pt_replay_add(self->replay, &query,
                         (struct pt_frame_sink){diff_collect_interval, &self->collector}, NULL);
}

static struct pt_error *begin_side(struct diff_comparison *self, enum diff_side which)
{
    struct side *side = &self->sides[which];
    if (side->replay)
        return NULL;
    const struct pt_query *query = &self->request->queries[which];
    uint32_t first_run = self->request->runs[which].first;
    side->comparison = self;
    side->collector = (struct diff_collector){&self->matching, which, *query, .resources = true,
                                              .runs_before = first_run ? first_run - 1 : 0};
    side->collector.query.unmatched = &side->unmatched;
    side->collector.query.context_names = self->gated_context;
    /* The replay numbers only the runs that were chosen. */
    struct pt_when *when = &side->collector.query.when;
    if (first_run && first_run <= when->of_runs.len) {
        when->of_runs.at += first_run - 1;
        when->of_runs.len -= first_run - 1;
    }
    self->conditions.sides[which].read_in_part = query->from_ns || query->until_ns;
    diff_contention_begin(&self->contention, &self->matching, &side->collector.query);
    return create_replay(side, which);
}

struct pt_error *diff_comparison_hint(struct diff_comparison *self, enum diff_side side,
                                      struct pt_read_options *options)
{
    PT_TRY(begin_side(self, side));
    pt_replay_hint(self->sides[side].replay, options);
    options->skip_samples = !self->has_contention;
    return NULL;
}

/* The replay gets the counts, and `contention` the memory samples. */
struct pt_error *diff_comparison_put(struct diff_comparison *self, enum diff_side which,
                                     const struct pt_record *record)
{
    struct side *side = &self->sides[which];
    PT_TRY(begin_side(self, which));
    const struct pt_when *when = &side->collector.query.when;
    if (record->kind == PT_RECORD_BEGIN && pt_fact(record->schema, PT_FACT_CASE) &&
        (when->clock || when->dated || when->of_runs.len))
        return pt_fail(PT_ERROR_USAGE,
                       "the runs of a benchmark are no timeline: leave out --clock, "
                       "and give times from the start of each run");
    PT_TRY(side->replay->put(side->replay, record));
    return self->has_contention ? diff_contention_put(&self->contention, which, side->run, record)
                                : NULL;
}

struct pt_error *diff_comparison_end(struct diff_comparison *self, enum diff_side side)
{
    if (!self->sides[side].replay)
        return NULL;
    PT_TRY(diff_comparison_put(self, side, &(struct pt_record){.kind = PT_RECORD_NONE}));
    pt_sink_destroy(self->sides[side].replay);
    self->sides[side].replay = NULL;
    PT_EACH (entry, &self->matching.entries)
        diff_tally_end_intervals(&entry->sides[side]);
    return NULL;
}

/* An event that one side has is a missing row; one that neither has is a mistake. */
static struct pt_error *check_events(const struct diff_comparison *self)
{
    for (int side = 0; side < DIFF_SIDES; side++) {
        const struct side *other = &self->sides[!side];
        PT_EACH (name, &self->sides[side].unmatched.list)
            if (!other->has_counts ||
                pt_keys_find(&other->unmatched, name->bytes, name->size) != PT_NONE)
                return pt_fail(PT_ERROR_USAGE,
                               "no event of either side matches '%s'; without -e, all are listed",
                               name->bytes);
    }
    return NULL;
}

static struct pt_error *report_context(struct diff_comparison *self, struct diff_result *result)
{
    for (int topic = 0; topic < CONTEXT_TOPICS; topic++) {
        struct diff_context context = {context_topic_name(topic)};
        for (int side = 0; side < DIFF_SIDES; side++)
            PT_TRY(diff_result_keep(result, &self->sides[side].context.lines[topic],
                                    &context.lines[side]));
        if (*context.lines[DIFF_BASE] || *context.lines[DIFF_NEW])
            PT_TRY(pt_vec_push(&result->context, context));
    }
    return diff_machine_report(
        (const struct condition *[]){self->sides[DIFF_BASE].context.conditions,
                                     self->sides[DIFF_NEW].context.conditions},
        result);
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

static void begin_result(const struct diff_comparison *self, struct diff_result *result)
{
    result->rates = self->request->rates;
    result->strict = self->request->strict;
    result->paired = self->request->plan;
    result->stopping = self->stopping;
}

struct pt_error *diff_comparison_look(struct diff_comparison *self, struct diff_result *result)
{
    for (int side = 0; side < DIFF_SIDES; side++)
        if (self->sides[side].replay)
            PT_TRY(pt_replay_end_run(self->sides[side].replay));
    begin_result(self, result);
    PT_TRY(diff_judge_so_far(&self->matching, result));
    PT_TRY(diff_check_limits(&self->request->limits, result));
    diff_timing_check(result);
    return NULL;
}

struct pt_error *diff_comparison_finish(struct diff_comparison *self, struct diff_result *result)
{
    const struct diff_request *request = self->request;
    const struct diff_plan *plan = request->plan;
    if (plan && (plan->planned_rounds == DIFF_ANY_ROUNDS ||
                 plan->planned_rounds == self->sides[DIFF_BASE].run))
        self->stopping = PT_STOPPING_FIXED;
    begin_result(self, result);
    result->pages = self->pages;
    self->pages = NULL;
    if (request->files[DIFF_BASE].health.damaged || request->files[DIFF_NEW].health.damaged)
        PT_TRY(diff_result_say(result, &result->doubts, "damaged parts of the input were skipped"));
    PT_TRY(check_events(self));
    PT_TRY(diff_contention_finish(&self->contention));
    PT_TRY(diff_conditions_report(&self->conditions, result));
    PT_TRY(diff_judge(&self->matching, self->conditions.modes.unlike, result));
    PT_TRY(diff_breakdown_report(&self->breakdown, result));
    PT_TRY(report_context(self, result));
    PT_TRY(diff_check_limits(&request->limits, result));
    PT_TRY(drop_empty_rows(result));
    PT_TRY(diff_add_remarks(result));
    if (!plan)
        return NULL;
    diff_sort_rows(result);
    for (enum diff_side side = 0; side < DIFF_SIDES; side++)
        PT_TRY(diff_disturbance_report(&self->sides[side].disturbance, side, result));
    diff_timing_check(result);
    return diff_timing_describe(result);
}
