#include "report/diff/compare.h"

#include "lib/base/number.h"
#include "lib/model/facts.h"
#include "report/base/clock_time.h"
#include "report/diff/cases.h"

#include <string.h>

/* One case of two inputs. Runs that are of no case are of the one called "". */
struct compared_case {
    struct diff_comparison *comparison;
    const char *name;
    uint64_t number; /* in its benchmark */
};

struct reading {
    struct diff_request *request;
    struct pt_keys names;
    PT_VEC(struct compared_case) cases; /* for each of `names`; the first is made before them */
    size_t base_cases;
    bool has_cases; /* either side has */

    /* Of the side that is being read: */
    enum diff_side side;
    struct diff_run_choice choice;
    struct diff_comparison *current;
    const char *only_name; /* of the case that is set against the base's only one */
    bool named;            /* its runs are of cases */
};

static struct pt_error *add_case(struct reading *self)
{
    PT_TRY(pt_vec_resize(&self->cases, self->cases.len + 1));
    return diff_comparison_create(self->request, &self->cases.at[self->cases.len - 1].comparison);
}

/* A base of one case is compared with one case, whatever their names. */
static struct pt_error *choose_case(struct reading *self, const struct pt_schema *schema)
{
    const char *name = pt_fact(schema, PT_FACT_CASE);
    if (self->current && self->named != (name != NULL))
        return pt_fail(PT_ERROR_USAGE, DIFF_MIXED_RUNS);
    self->named = name;
    self->has_cases |= self->named;
    name = name ? name : "";
    uint32_t index;
    PT_TRY(pt_keys_intern(&self->names, &name, &index));
    if (self->side == DIFF_NEW && self->base_cases <= 1) {
        if (self->only_name && self->only_name != name)
            return pt_fail(PT_ERROR_USAGE, "it has several cases, and the base has not; give it "
                                           "alone to compare its cases with each other");
        self->only_name = name;
        index = 0;
    }
    if (index == PT_MOST_CASES)
        return pt_fail(PT_ERROR_LIMIT, "there are more than %d cases", PT_MOST_CASES);
    if (index == self->cases.len)
        PT_TRY(add_case(self));
    struct compared_case *chosen = &self->cases.at[index];
    chosen->name = name;
    pt_fact_number(schema, PT_FACT_CASE_NUMBER, &chosen->number);
    self->current = chosen->comparison;
    return NULL;
}

static struct pt_error *route(struct reading *self, const struct pt_record *record)
{
    bool chosen;
    PT_TRY(diff_choose_record(&self->choice, record, &chosen));
    if (chosen && record->kind == PT_RECORD_BEGIN)
        PT_TRY(choose_case(self, record->schema));
    if (record->kind != PT_RECORD_NONE)
        return chosen ? diff_comparison_put(self->current, self->side, record) : NULL;
    PT_EACH (each, &self->cases)
        PT_TRY(diff_comparison_end(each->comparison, self->side));
    return NULL;
}

static struct pt_error *put(void *context, const struct pt_record *record)
{
    struct reading *self = context;
    return pt_error_at(route(self, record), "%s", self->request->files[self->side].paths[0]);
}

static struct pt_error *read_side(struct reading *self, enum diff_side side)
{
    struct diff_request *request = self->request;
    struct inputs *files = &request->files[side];
    self->side = side;
    self->choice = request->runs[side];
    self->base_cases = self->names.list.len;
    self->current = NULL;
    struct pt_read_options hinted = files->reading;
    PT_TRY(diff_comparison_hint(self->cases.at->comparison, side, &hinted));
    /* The replay can give no hints about runs that it does not see. */
    if (!self->choice.first)
        files->reading = hinted;
    files->reading.skip_samples = hinted.skip_samples;
    /* A file that was read whole for the base has had its warnings. */
    if (side == DIFF_NEW && request->runs[DIFF_BASE].first &&
        files->paths == request->files[DIFF_BASE].paths)
        files->reading.log = (struct pt_log){0};
    return inputs_read(files, put, self);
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

static int by_number(const void *left, const void *right)
{
    const struct compared_case *a = left, *b = right;
    return a->number != b->number ? (a->number < b->number ? -1 : 1) : strcmp(a->name, b->name);
}

static struct pt_error *compare_inputs(struct reading *self, diff_results *results)
{
    PT_TRY(add_case(self));
    for (enum diff_side side = 0; side < DIFF_SIDES; side++)
        PT_TRY(read_side(self, side));
    qsort(self->cases.at, self->cases.len, sizeof *self->cases.at, by_number);
    PT_TRY(pt_vec_resize(results, self->cases.len));
    for (size_t i = 0; i < results->len; i++) {
        struct diff_result *result = &results->at[i];
        result->case_name = self->cases.at[i].name;
        if (self->has_cases)
            PT_TRY(pt_arena_keep(&result->arena, &result->case_name));
        else
            result->case_name = NULL;
        for (enum diff_side side = 0; side < DIFF_SIDES; side++)
            PT_TRY(label_side(self->request, side, result));
        PT_TRY(diff_comparison_finish(self->cases.at[i].comparison, result));
    }
    return diff_results_name_cases(results);
}

struct benchmark {
    struct diff_cases cases;
    size_t segment;
};

static struct pt_error *put_in_case(void *context, const struct pt_record *record)
{
    struct benchmark *self = context;
    const struct diff_request *request = self->cases.request;
    const struct diff_plan *plan = request->plan;
    /* The file may have grown since the plan was read. */
    uint32_t index = self->segment < plan->case_of_segment.len
                         ? plan->case_of_segment.at[self->segment]
                         : PT_NONE;
    self->segment += record->kind == PT_RECORD_END;
    if (index == PT_NONE || record->kind == PT_RECORD_NONE)
        return NULL;
    return pt_error_at(diff_cases_put(&self->cases, index, record), "%s", request->files->paths[0]);
}

static struct pt_error *compare_cases(struct benchmark *self, struct diff_request *request,
                                      diff_results *results)
{
    PT_TRY(diff_cases_begin(&self->cases, request));
    request->files->reading.skip_samples = true;
    PT_TRY(inputs_read(request->files, put_in_case, self));
    return diff_cases_finish(&self->cases, results);
}

struct pt_error *diff_compare(struct diff_request *request, diff_results *results)
{
    struct benchmark benchmark = {0};
    struct reading reading = {request};
    struct pt_error *error = request->plan ? compare_cases(&benchmark, request, results)
                                           : compare_inputs(&reading, results);
    diff_cases_deinit(&benchmark.cases);
    PT_EACH (each, &reading.cases)
        diff_comparison_destroy(each->comparison);
    pt_vec_deinit(&reading.cases);
    pt_keys_deinit(&reading.names);
    return error;
}
