/* perftape diff: compares two recordings, and gates a job on the result. */
#include "report/cli/comparison.h"
#include "report/cli/destination.h"
#include "report/cli/rows.h"
#include "report/commands/commands.h"
#include "report/diff/top.h"

#include <string.h>

static const struct cli_help help = {
    "perftape diff [OPTIONS] BASE NEW\n       perftape diff [OPTIONS] BENCHMARK",
    "Compares two recordings, perf.data files or saved perf stat outputs, run by run.",
    "  perftape diff before.ptape after.ptape\n"
    "  perftape diff --strict --fail-on instructions=+2% --format markdown main.ptape pr.ptape\n"
    "  perftape diff --per-thread -e task-clock before.ptape after.ptape\n"
    "  perftape diff --per-comm --top 5 --rates yesterday.ptape today.ptape\n"
    "  perftape diff --base-run 1 --new-run 2 mail.txt\n"
    "  perftape diff --rates --base-time 0,60 --new-time 300,330 service.ptape\n",
};

struct settings {
    struct cli_rows rows;
    struct pt_query ranges[DIFF_SIDES]; /* only their times */
    struct inputs files;                /* both; each side is read as one of the request's */
    struct out_options output;
    struct diff_request request;
    struct diff_plan plan;
    diff_results results;
};

#define SETTING(member) offsetof(struct settings, member)
static const struct pt_option options[] = {
    {"fail-on", 0, "NAME=+N%", "exit with 1 if NAME surely rose (+) or fell (-) by more than N%",
     diff_set_limit, SETTING(request.limits)},
    {"strict", 0, NULL, "a gate passes only if it is sure, and every run succeeded", pt_set_flag,
     SETTING(request.strict)},
    {"rates", 0, NULL, "compare rates per second, for recordings of different lengths", pt_set_flag,
     SETTING(request.rates)},
    {"base-time", 0, "START,END", "--time for the base alone", cli_set_time,
     SETTING(ranges[DIFF_BASE])},
    {"new-time", 0, "START,END", "--time for the new side alone", cli_set_time,
     SETTING(ranges[DIFF_NEW])},
    {"base-run", 0, "N[-M]", "only these runs for the base, such as 1 or 1-5", diff_set_runs,
     SETTING(request.runs[DIFF_BASE])},
    {"new-run", 0, "N[-M]", "only these runs for the new side", diff_set_runs,
     SETTING(request.runs[DIFF_NEW])},
    {"summary-runs", 0, "N", "the N of perf stat -r N, where its output does not say", pt_set_count,
     SETTING(request.summary_runs)},
    {0},
};

static bool has_range(const struct pt_query *query)
{
    return query->from_ns || query->until_ns || query->when.typed;
}

static struct pt_error *refuse_files(void)
{
    return pt_fail(PT_ERROR_USAGE,
                   "diff needs two files, BASE and NEW; or one that bench saved; or "
                   "one with --base-run and --new-run, or --base-time and --new-time");
}

/* A benchmark's gates and formulas apply again. Gates that are given here replace its own. */
static struct pt_error *take_plan(struct settings *settings, const char *const *path)
{
    struct diff_request *request = &settings->request;
    struct diff_plan *plan = &settings->plan;
    if (request->runs[DIFF_BASE].first || request->runs[DIFF_NEW].first)
        return refuse_files();
    PT_TRY(diff_plan_read(plan, &(struct inputs){path, 1, settings->files.reading}));
    if (!plan->cases.len)
        return refuse_files();
    request->plan = plan;
    if (!request->limits.len)
        PT_EACH (gate, &plan->gates)
            PT_TRY(diff_set_limit(&request->limits, *gate));
    request->strict |= request->limits.len > 0;
    pt_strings *formulas = &settings->rows.query.metrics.formulas;
    size_t given = formulas->len;
    PT_EACH (formula, &plan->formulas) {
        bool replaced = false;
        for (size_t i = 0; i < given; i++)
            replaced |= !strncmp(*formula, formulas->at[i], strcspn(*formula, "=") + 1);
        if (!replaced)
            PT_TRY(pt_vec_push(formulas, *formula));
    }
    return NULL;
}

static struct pt_error *settle(struct settings *settings)
{
    const char *const *paths = settings->files.paths;
    size_t count = settings->files.count;
    bool ranged = has_range(&settings->ranges[DIFF_BASE]) || has_range(&settings->ranges[DIFF_NEW]);
    const struct diff_run_choice *runs = settings->request.runs;
    if (count != 1 && count != 2)
        return refuse_files();
    if (count == 1)
        PT_TRY(inputs_keep_pipe(&paths));
    if (count == 1 && !ranged && !(runs[DIFF_BASE].first && runs[DIFF_NEW].first))
        PT_TRY(take_plan(settings, paths));
    if (count == 2 && !strcmp(paths[0], "-") && !strcmp(paths[1], "-"))
        return pt_fail(PT_ERROR_USAGE, "only one side can come from standard input");
    if (settings->request.strict && !settings->request.limits.len)
        pt_warn(&settings->files.reading.log, "--strict checks nothing without --fail-on");
    PT_TRY(cli_rows_load(&settings->rows, &settings->files.reading.log));
    PT_TRY(cli_rows_check_order(&settings->rows.query, true));
    settings->request.order = settings->rows.query.order;
    settings->rows.query.order = (struct pt_scope_order){0};
    bool again = count == 2 && settings->request.order.top;
    if (again && pt_path_is_pipe(paths[0]) && pt_path_is_pipe(paths[1]))
        return pt_fail(PT_ERROR_USAGE, "--top reads each side twice, so only one can be a pipe");
    for (int side = 0; side < DIFF_SIDES; side++) {
        struct pt_query *query = &settings->request.queries[side];
        *query = settings->rows.query;
        if (has_range(&settings->ranges[side])) {
            pt_query_take_time(query, &settings->ranges[side]);
            query->when.clock = settings->rows.query.when.clock;
        }
        settings->request.files[side] = (struct inputs){
            .paths = paths + side % count, .count = 1, .reading = settings->files.reading};
        if (again)
            PT_TRY(inputs_keep_pipe(&settings->request.files[side].paths));
        PT_TRY(cli_when_settle(query, &settings->request.files[side]));
    }
    return NULL;
}

static struct pt_error *diff(void *context, struct out *out)
{
    struct settings *settings = context;
    PT_TRY(settle(settings));
    settings->request.pages = settings->output.format == OUT_HTML;
    PT_TRY(diff_compare(&settings->request, &settings->results));
    PT_TRY(diff_rank(&settings->request, &settings->results));
    return cli_show_comparison(&settings->results, &settings->output, out);
}

int command_diff(int argc, char **argv)
{
    struct settings settings = {.files.reading.log = cli_log()};
    const struct pt_option_group groups[] = {
        {"Comparison", options, &settings},
        cli_cut_options(&settings.rows),
        cli_scope_options(&settings.rows),
        cli_metric_options(&settings.rows),
        out_option_group(&settings.output),
        cli_reading_options(&settings.files.reading),
        {0},
    };
    const struct cli_command command = {
        &help, groups, &settings.files, &settings.output.path, &settings.rows.query.metrics.files,
        diff};
    int status = cli_run(&command, &settings, argc, argv);
    if (status == CLI_DONE)
        status = cli_comparison_status(&settings.request, &settings.results);
    else if (settings.plan.failure.status && !settings.results.len)
        status = CLI_INCOMPLETE;
    diff_results_deinit(&settings.results);
    diff_plan_deinit(&settings.plan);
    for (int side = 0; side < DIFF_SIDES; side++)
        cli_when_deinit(&settings.request.queries[side]);
    pt_vec_deinit(&settings.request.limits);
    cli_rows_deinit(&settings.rows);
    return status;
}
