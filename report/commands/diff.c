/* perftape diff: compares two recordings, and gates a job on the result. */
#include "report/render/diff.h"
#include "report/cli/destination.h"
#include "report/cli/rows.h"
#include "report/commands/commands.h"
#include "report/diff/top.h"
#include "report/html/html.h"

#include <string.h>

static const struct cli_help help = {
    "perftape diff [OPTIONS] BASE NEW",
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
    struct page_data pages[DIFF_SIDES];
    struct diff_result result;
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

static struct pt_error *settle(struct settings *settings)
{
    const char *const *paths = settings->files.paths;
    size_t count = settings->files.count;
    bool ranged = has_range(&settings->ranges[DIFF_BASE]) || has_range(&settings->ranges[DIFF_NEW]);
    const struct diff_run_choice *runs = settings->request.runs;
    if (count != 2 && !(count == 1 && (ranged || (runs[DIFF_BASE].first && runs[DIFF_NEW].first))))
        return pt_fail(PT_ERROR_USAGE, "diff needs two files, BASE and NEW; or one, with "
                                       "--base-run and --new-run, or --base-time and --new-time");
    if (count == 2 && !strcmp(paths[0], "-") && !strcmp(paths[1], "-"))
        return pt_fail(PT_ERROR_USAGE, "only one side can come from standard input");
    if (settings->request.strict && !settings->request.limits.len)
        pt_warn(&settings->files.reading.log, "--strict checks nothing without --fail-on");
    PT_TRY(cli_rows_load(&settings->rows, &settings->files.reading.log));
    PT_TRY(cli_rows_check_order(&settings->rows.query, true));
    settings->request.order = settings->rows.query.order;
    settings->rows.query.order = (struct pt_scope_order){0};
    if (count == 1)
        PT_TRY(inputs_keep_pipe(&paths));
    bool again = count == 2 && settings->request.order.top;
    if (again && inputs_is_pipe(paths[0]) && inputs_is_pipe(paths[1]))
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

/* Standard error gets the warnings, and what CSV and JSON have no place for. */
static void tell(const struct settings *settings, const struct diff_result *result)
{
    /* A page has its own places for these, so the output does not keep them. */
    const struct pt_log *log = (const struct pt_log[]){cli_log()};
    enum out_format format = settings->output.format;
    bool machine = format == OUT_CSV || format == OUT_JSON;
    PT_EACH (warning, &result->warnings)
        pt_warn(log, "%s", *warning);
    for (size_t i = 0; machine && i < result->differences.len; i++) {
        const struct diff_difference *difference = &result->differences.at[i];
        pt_warn(log, "%s differs: %s in base, %s in new", difference->what,
                difference->values[DIFF_BASE], difference->values[DIFF_NEW]);
    }
    for (size_t i = 0; machine && i < result->remarks.len; i++)
        pt_warn(log, "%s", result->remarks.at[i]);
    /* A job's log should say why it failed, wherever the table goes. CSV has no verdict at all. */
    const struct pt_log news = cli_plain_log();
    PT_EACH (gate, &result->gates) {
        bool passed = gate->outcome == DIFF_PASSED;
        if (passed ? format == OUT_CSV : format != OUT_TEXT || settings->output.path)
            pt_warn(passed ? &news : log, DIFF_GATE_FORMAT, gate->text,
                    diff_outcome_name(gate->outcome), gate->reason);
    }
}

static struct pt_error *diff(void *context, struct out *out)
{
    struct settings *settings = context;
    struct diff_result *result = &settings->result;
    PT_TRY(settle(settings));
    enum out_format format = settings->output.format;
    struct diff_request *request = &settings->request;
    request->pages = format == OUT_HTML ? settings->pages : NULL;
    PT_TRY(diff_compare(request, result));
    PT_TRY(diff_rank(request, result));
    tell(settings, result);
    if (format == OUT_HTML)
        return html_diff_page(out, result, request->pages);
    return format == OUT_CSV || format == OUT_JSON ? diff_show_table(result, out, format)
                                                   : diff_show_text(result, out, format);
}

static int status_of(const struct diff_request *request, const struct diff_result *result)
{
    bool incomplete =
        request->files[DIFF_BASE].health.damaged || request->files[DIFF_NEW].health.damaged;
    PT_EACH (gate, &result->gates) {
        if (gate->outcome == DIFF_TRIPPED)
            return CLI_NO;
        incomplete |= gate->outcome == DIFF_UNJUDGED;
    }
    return incomplete ? CLI_INCOMPLETE : CLI_DONE;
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
        &help, groups, &settings.files, &settings.output.path, &settings.rows.metric_files, diff};
    int status = cli_run(&command, &settings, argc, argv);
    if (status == CLI_DONE)
        status = status_of(&settings.request, &settings.result);
    diff_result_deinit(&settings.result);
    for (int side = 0; side < DIFF_SIDES; side++) {
        page_data_deinit(&settings.pages[side]);
        cli_when_deinit(&settings.request.queries[side]);
    }
    pt_vec_deinit(&settings.request.limits);
    cli_rows_deinit(&settings.rows);
    return status;
}
