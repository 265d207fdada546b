/* perftape history: the trend of many recordings, and a gate on the newest. */
#include "report/render/history.h"

#include "report/cli/comparison.h"
#include "report/cli/destination.h"
#include "report/cli/rows.h"
#include "report/commands/commands.h"
#include "report/history/judge.h"
#include "report/history/reading.h"
#include "report/html/history_page.h"

static const struct cli_help help = {
    "perftape history [OPTIONS] FILE...",
    "Shows each series over many recordings, such as one for each commit, and names the first\n"
    "point of each new level. A folder stands for its recordings, oldest first.",
    "  perftape history results\n"
    "  perftape history --by commit --fail-on task-clock=+5% results\n"
    "  perftape history --format html -o history.html results\n",
};

struct settings {
    struct cli_rows rows;
    struct inputs files;
    struct out_options output;
    const char *by;
    diff_limits limits;
    struct history history;
};

#define SETTING(member) offsetof(struct settings, member)
static const struct pt_option options[] = {
    {"by", 0, "KEY", "a point is all the runs with one value of this note, not one file",
     pt_set_text, SETTING(by)},
    {"fail-on", 0, "NAME=+N%",
     "exit with 1 if NAME is surely over N% up (+) or down (-) at the end", diff_set_limit,
     SETTING(limits)},
    {"strict", 0, NULL, "a gate passes only if it is sure, and every run succeeded", pt_set_flag,
     SETTING(history.strict)},
    {0},
};

static struct pt_error *check_usage(const struct settings *settings)
{
    const struct pt_query *query = &settings->rows.query;
    if (!settings->files.count)
        return pt_fail(PT_ERROR_USAGE, "history needs files, oldest first, or a folder of them");
    if (pt_query_over_time(query) || query->per_run || query->when.clock || query->when.typed)
        return pt_fail(
            PT_ERROR_USAGE,
            "a point of a history is the mean of its runs, so -I, --intervals, --per-run "
            "and --clock do not apply, and --time takes seconds from the start of each");
    if (query->order.sort || query->order.top)
        return pt_fail(PT_ERROR_USAGE,
                       "history lists every scope, so --sort and --top do not apply");
    if (settings->history.strict && !settings->limits.len)
        pt_warn(&settings->files.reading.log, "--strict checks nothing without --fail-on");
    return NULL;
}

static void tell(const struct settings *settings)
{
    const struct history *history = &settings->history;
    const struct pt_log log = cli_log(); /* a page has these in its list of changes */
    for (size_t i = 0; i < history->points.len; i++) {
        const struct history_point *point = &history->points.at[i];
        if (point->warning)
            pt_warn(&log, "point %zu (%s) is left out%s: %s", i + 1, point->label,
                    point->flaw ? "" : " of the series that this affects", point->warning);
    }
    if (history->always_fails)
        pt_warn(&settings->files.reading.log,
                "the command fails at every point, always with the same status");
    if (history->several_builds)
        pt_warn(&settings->files.reading.log,
                "the runs of the newest point are of different builds, so its values mix them");
    PT_EACH (gate, &history->gates)
        cli_tell_gate(&settings->output, gate);
}

static struct pt_error *run(void *context, struct out *out)
{
    struct settings *settings = context;
    struct history *history = &settings->history;
    struct pt_query *query = &settings->rows.query;
    PT_TRY(check_usage(settings));
    PT_TRY(cli_rows_load(&settings->rows, &settings->files.reading.log));
    PT_TRY(diff_find_gated_context(&settings->limits, &history->arena, &query->context_names));
    PT_TRY(history_read(&settings->files, query, settings->by, history));
    PT_TRY(history_judge(&settings->limits, history));
    tell(settings);
    enum out_format format = settings->output.format;
    if (format == OUT_HTML)
        return html_history_page(out, history);
    return format == OUT_CSV || format == OUT_JSON ? history_show_table(history, out, format)
                                                   : history_show_text(history, out, format);
}

/* The gates alone decide if there are any, or one old file could hold up every later job. */
static int status_of(const struct history *history)
{
    enum diff_outcome worst =
        history->incomplete && !history->gates.len ? DIFF_UNJUDGED : DIFF_PASSED;
    PT_EACH (gate, &history->gates)
        worst = PT_MAX(worst, gate->outcome);
    return worst == DIFF_TRIPPED ? CLI_NO : worst == DIFF_UNJUDGED ? CLI_INCOMPLETE : CLI_DONE;
}

int command_history(int argc, char **argv)
{
    struct settings settings = {.files.reading.log = cli_log()};
    const struct pt_option_group groups[] = {
        {"History", options, &settings},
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
    if (status == CLI_DONE)
        status = status_of(&settings.history);
    pt_vec_deinit(&settings.rows.query.context_names);
    history_deinit(&settings.history);
    pt_vec_deinit(&settings.limits);
    cli_rows_deinit(&settings.rows);
    return status;
}
