#include "report/diff/cases.h"

#include <inttypes.h>

struct pt_error *diff_cases_begin(struct diff_cases *cases, const struct diff_request *request)
{
    cases->request = request;
    PT_TRY(pt_vec_resize(&cases->comparisons, PT_MAX(request->plan->cases.len, 2) - 1));
    PT_EACH (comparison, &cases->comparisons)
        PT_TRY(diff_comparison_create(request, comparison));
    return NULL;
}

void diff_cases_deinit(struct diff_cases *cases)
{
    PT_EACH (comparison, &cases->comparisons)
        diff_comparison_destroy(*comparison);
    pt_vec_deinit(&cases->comparisons);
}

struct pt_error *diff_cases_put(struct diff_cases *cases, size_t index,
                                const struct pt_record *record)
{
    cases->has_runs = true;
    if (index)
        return diff_comparison_put(cases->comparisons.at[index - 1], DIFF_NEW, record);
    PT_EACH (comparison, &cases->comparisons)
        PT_TRY(diff_comparison_put(*comparison, DIFF_BASE, record));
    return NULL;
}

static struct pt_error *begin_results(const struct diff_cases *cases, diff_results *results)
{
    const pt_strings *names = &cases->request->plan->cases;
    PT_TRY(pt_vec_resize(results, cases->comparisons.len));
    for (size_t i = 0; i < results->len; i++) {
        struct diff_result *result = &results->at[i];
        result->one_case = names->len == 1;
        result->sides[DIFF_BASE].label = names->at[0];
        result->sides[DIFF_NEW].label = result->case_name = names->at[i + !result->one_case];
    }
    return NULL;
}

struct pt_error *diff_cases_look(struct diff_cases *cases, diff_results *results)
{
    PT_TRY(begin_results(cases, results));
    for (size_t i = 0; i < results->len; i++)
        PT_TRY(diff_comparison_look(cases->comparisons.at[i], &results->at[i]));
    return NULL;
}

static void add_failure(struct pt_buf *text, const struct diff_failure *failure)
{
    pt_buf_printf(text, "'%s' ended with status %" PRIu64, failure->name, failure->status);
    if (failure->round)
        pt_buf_printf(text, " in round %u", failure->round);
    else
        pt_buf_puts(text, " in the warm-up");
}

static void add_stop(struct pt_buf *text, const struct diff_failure *failure)
{
    add_failure(text, failure);
    pt_buf_puts(text, ", which stopped the benchmark (see --show-output and --ignore-failure)");
}

static struct pt_error *refuse_empty(const struct diff_plan *plan)
{
    struct pt_buf text = {0};
    if (plan->failure.status)
        add_stop(&text, &plan->failure);
    else if (plan->rounds_left_out)
        pt_buf_puts(&text, "no round has a run of every case: run the cases in turn");
    else
        pt_buf_puts(&text, "no round was finished");
    struct pt_error *error = pt_fail(PT_ERROR_USAGE, "%s", pt_buf_text(&text));
    pt_buf_deinit(&text);
    return error;
}

static struct pt_error *add_losses(const struct diff_plan *plan, struct diff_result *result)
{
    if (plan->rounds_left_out)
        PT_TRY(diff_result_say(result, &result->warnings,
                               "left out %u round%s in which not every case ran",
                               plan->rounds_left_out, plan->rounds_left_out == 1 ? "" : "s"));
    if (!plan->failure.status)
        return NULL;
    struct pt_buf warning = {0}, doubt = {0};
    add_stop(&warning, &plan->failure);
    pt_buf_puts(&warning, "; that round is left out");
    PT_TRY(diff_result_add(result, &result->warnings, &warning));
    add_failure(&doubt, &plan->failure);
    return diff_result_add(result, &result->doubts, &doubt);
}

struct pt_error *diff_cases_finish(struct diff_cases *cases, diff_results *results)
{
    const struct diff_plan *plan = cases->request->plan;
    if (!cases->has_runs)
        return refuse_empty(plan);
    PT_TRY(begin_results(cases, results));
    for (size_t i = 0; i < results->len; i++) {
        for (enum diff_side side = 0; side < DIFF_SIDES; side++)
            PT_TRY(diff_comparison_end(cases->comparisons.at[i], side));
        PT_TRY(add_losses(plan, &results->at[i]));
        PT_TRY(diff_comparison_finish(cases->comparisons.at[i], &results->at[i]));
    }
    return diff_results_name_cases(results);
}
