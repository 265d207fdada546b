/* perftape explain: when something happened, what changed, and who did it. */
#include "report/render/explain.h"

#include "report/cli/destination.h"
#include "report/cli/live.h"
#include "report/cli/rows.h"
#include "report/commands/commands.h"
#include "report/explain/explain.h"
#include "report/html/html.h"

static const struct cli_help help = {
    "perftape explain [OPTIONS] [FILE...]",
    "Finds what happened in a recording or in saved perf stat -I output: bursts, dips, shifts\n"
    "and conditions, and who accounts for them (default: perf.ptape).",
    "  perftape explain\n"
    "  perftape explain --time -30m /var/lib/perftape\n"
    "  perftape explain --all -e instructions --format csv old.log\n",
};

struct settings {
    struct cli_rows rows;
    struct inputs files;
    struct out_options output;
    bool all;
};

static const struct pt_option options[] = {
    {"all", 0, NULL, "every finding that is not noise, however small", pt_set_flag,
     offsetof(struct settings, all)},
    {0},
};

static struct pt_error *show_page(struct settings *settings, struct out *out)
{
    const struct pt_query *query = &settings->rows.query;
    const struct view_setup setup = {out, query, OUT_HTML, .log = &settings->files.reading.log,
                                     .files = &settings->files};
    struct view *view;
    PT_TRY(
        view_html_create(&setup, "explain", (struct explain_request){query, settings->all}, &view));
    return cli_show(&settings->files, query, false, view, out);
}

static struct pt_error *run(void *context, struct out *out)
{
    struct settings *settings = context;
    struct pt_query *query = &settings->rows.query;
    struct inputs *files = &settings->files;
    if (query->per_run || query->per_phase)
        return pt_fail(PT_ERROR_USAGE, "explain looks at each run over time, so --per-run and "
                                       "--per-phase do not apply; choose a part with --time");
    if (pt_query_ranks(query))
        return pt_fail(PT_ERROR_USAGE,
                       "explain searches every scope and ranks the findings itself, "
                       "so --sort and --top do not apply");
    if (files->count == 1)
        PT_TRY(inputs_keep_pipe(&files->paths));
    PT_TRY(cli_rows_load(&settings->rows, &settings->files.reading.log));
    PT_TRY(cli_when_settle(query, files));
    if (settings->output.format == OUT_HTML)
        return show_page(settings, out);
    struct explain_result result = {0};
    struct pt_error *error =
        explain(files, &(struct explain_request){query, settings->all}, &result);
    if (!error)
        error = explain_render(&result, files, out, settings->output.format);
    explain_result_deinit(&result);
    return error;
}

int command_explain(int argc, char **argv)
{
    struct settings settings = {.files.reading.log = cli_log()};
    const struct pt_option_group groups[] = {
        {"Findings", options, &settings},
        cli_cut_options(&settings.rows),
        cli_scope_options(&settings.rows),
        cli_metric_options(&settings.rows),
        out_option_group(&settings.output),
        cli_reading_options(&settings.files.reading),
        {0},
    };
    const struct cli_command command = {
        &help, groups, &settings.files, &settings.output.path, &settings.rows.query.metrics.files,
        run};
    int status = cli_run(&command, &settings, argc, argv);
    cli_rows_deinit(&settings.rows);
    return status;
}
