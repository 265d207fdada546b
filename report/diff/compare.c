#include "report/diff/compare.h"

#include "lib/base/number.h"
#include "report/base/inputs.h"
#include "report/diff/conditions.h"
#include "report/diff/contention.h"
#include "report/diff/explain.h"
#include "report/diff/judge.h"

#include <string.h>

struct comparison {
    struct pt_sink sink; /* hands each record to all that follows */
    enum diff_side side;
    const char *path;
    bool explains, has_contention, has_counts[DIFF_SIDES];
    struct pt_keys unmatched[DIFF_SIDES]; /* of the names after -e */
    struct pt_sink *extra, *bands, *totals;
    const struct pt_query *query;
    struct diff_gaps gaps; /* of the side that is being read */
    struct diff_names names;
    struct diff_matching matching;
    struct diff_conditions conditions;
    struct diff_explainer explainer;
    struct diff_contention contention;
};

static struct pt_error *hand_on(struct comparison *self, const struct pt_record *record)
{
    if (self->extra)
        PT_TRY(self->extra->put(self->extra, record));
    if (record->kind != PT_RECORD_NONE && record->schema->events.len)
        self->has_counts[self->side] = true;
    PT_TRY(diff_gaps_put(&self->gaps, self->query, record));
    /* At its end a replay refuses an input of only memory samples, which is welcome here. */
    if (record->kind != PT_RECORD_NONE || self->has_counts[self->side]) {
        PT_TRY(self->bands ? self->bands->put(self->bands, record) : NULL);
        PT_TRY(self->totals->put(self->totals, record));
    }
    if (self->explains)
        PT_TRY(diff_explainer_put(&self->explainer, record));
    if (self->has_contention)
        PT_TRY(diff_contention_put(&self->contention, self->side, record));
    return diff_conditions_put(&self->conditions, self->side, record);
}

static struct pt_error *put(struct pt_sink *sink, const struct pt_record *record)
{
    struct comparison *self = (struct comparison *)sink;
    return pt_error_at(hand_on(self, record), "%s", self->path);
}

static struct pt_error *read_records(struct comparison *self, struct inputs *files,
                                     const struct pt_query *query)
{
    struct pt_read_options reading = files->reading;
    reading.skip_samples = !self->has_contention;
    reading.from_ns = query->from_ns;
    reading.until_ns = query->until_ns;
    return inputs_read(files, &reading, &self->sink);
}

static struct pt_error *read_side(struct comparison *self, struct diff_request *request,
                                  enum diff_side side)
{
    struct inputs *files = &request->files[side];
    struct pt_query lenient = request->queries[side];
    const struct pt_query *query = &lenient;
    lenient.unmatched = &self->unmatched[side];
    bool over_time = pt_query_over_time(query);
    self->side = side;
    self->query = &request->queries[side];
    self->conditions.sides[side].read_in_part = query->from_ns || query->until_ns;
    self->extra = request->extras[side];
    self->path = files->paths[0];
    self->explains = !over_time && !query->per_run;
    self->has_contention = !over_time && !request->rates;
    diff_explainer_begin(&self->explainer, &self->matching, side, &request->queries[side]);
    diff_contention_begin(&self->contention, &self->matching, query);
    struct diff_collector totals = {.matching = &self->matching, .side = side, .query = query};
    struct diff_collector bands = totals;
    totals.gaps = &self->gaps;
    bands.intervals = true;
    struct pt_error *error = diff_collector_replay(&totals, &files->reading.log, &self->totals);
    if (!error && request->rates && !over_time)
        error = diff_collector_replay(&bands, NULL, &self->bands);
    if (!error)
        error = read_records(self, files, query);
    pt_sink_destroy(self->totals);
    pt_sink_destroy(self->bands);
    self->totals = self->bands = NULL;
    diff_gaps_deinit(&self->gaps);
    self->gaps = (struct diff_gaps){0};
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
    if (query->until_ns)
        pt_buf_printf(&label, " from %s to %s s", from, until);
    else if (query->from_ns)
        pt_buf_printf(&label, " from %s s on", from);
    return diff_result_keep(result, &label, &result->sides[side].label);
}

/* Rows without any value would only be clutter; a remark names their events. */
static struct pt_error *drop_empty_rows(struct diff_result *result)
{
    struct pt_buf names = {0};
    struct pt_keys seen = {0};
    struct pt_error *error = NULL;
    size_t kept = 0;
    PT_EACH (row, &result->rows) {
        size_t known = seen.list.len;
        if (row->sides[DIFF_BASE].values.len || row->sides[DIFF_NEW].values.len || row->gated)
            result->rows.at[kept++] = *row;
        else if (row->kind == DIFF_EVENT && !error)
            error = pt_keys_add(&seen, row->name, strlen(row->name), &(uint32_t){0});
        if (seen.list.len > known)
            pt_buf_printf(&names, "%s%s", known ? ", " : "", row->name);
    }
    result->rows.len = kept;
    if (!error && names.len)
        error = diff_result_say(result, &result->remarks,
                                "Left out where neither side has a count: %.600s.",
                                pt_buf_text(&names));
    error = pt_error_first(error, pt_buf_check(&names));
    pt_keys_deinit(&seen);
    pt_buf_deinit(&names);
    return error;
}

static struct pt_error *compare(struct comparison *self, struct diff_request *request,
                                struct diff_result *result)
{
    bool damaged = false;
    result->rates = request->rates;
    result->strict = request->strict;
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
    PT_TRY(diff_explain(&self->explainer, result));
    PT_TRY(diff_check_limits(&request->limits, result));
    PT_TRY(drop_empty_rows(result));
    return diff_add_remarks(result);
}

struct pt_error *diff_compare(struct diff_request *request, struct diff_result *result)
{
    uint32_t summary_runs = (uint32_t)PT_MIN(request->summary_runs, UINT32_MAX);
    struct comparison self = {
        .sink.put = put,
        .matching = {.names = &self.names, .rates = request->rates, .summary_runs = summary_runs},
        .conditions = {.modes.names = &self.names, .summary_runs = summary_runs},
    };
    struct pt_error *error = compare(&self, request, result);
    diff_contention_deinit(&self.contention);
    diff_explainer_deinit(&self.explainer);
    diff_conditions_deinit(&self.conditions);
    diff_matching_deinit(&self.matching);
    diff_names_deinit(&self.names);
    for (int side = 0; side < DIFF_SIDES; side++)
        pt_keys_deinit(&self.unmatched[side]);
    return error;
}
