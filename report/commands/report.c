/* perftape report: replays files and shows the rows. */
#include "report/cli/destination.h"
#include "report/cli/live.h"
#include "report/cli/rows.h"
#include "report/commands/commands.h"
#include "report/html/html.h"

static const struct cli_help help = {
    "perftape report [OPTIONS] [FILE...]",
    "Replays recordings, perf.data files or saved perf stat output (default: perf.ptape).\n"
    "A folder stands for the recordings in it.",
    "  perftape report\n"
    "  perftape report -I 1000 --per-socket -e cycles,instructions\n"
    "  perftape report --per-process --top 10\n"
    "  perftape report --time 10,20 --format csv -o spike.csv\n"
    "  perftape report --time 15:55,16:00 -I 10s --wide /var/lib/perftape\n"
    "  perftape report --metric 'faults_per_ms=page-faults / task-clock * 1e6'\n"
    "  perftape report --follow live.ptape\n",
};

struct settings {
    struct cli_rows rows;
    struct inputs files;
    struct out_options output;
    const char *separator;
    bool perf_json, follow, wide;
};

#define SETTING(member) offsetof(struct settings, member)
static const struct pt_option options[] = {
    {"wide", 0, NULL, "text or CSV with a column for each event and metric", pt_set_flag,
     SETTING(wide)},
    {"field-separator", 'x', "SEP", "the columns of perf stat -x", pt_set_text, SETTING(separator)},
    {"json-output", 'j', NULL, "the keys of perf stat -j", pt_set_flag, SETTING(perf_json)},
    {"follow", 0, NULL, "show intervals as the file grows or rotates, until it ends", pt_set_flag,
     SETTING(follow)},
    {0},
};

static struct pt_error *create_view(const struct settings *settings, struct out *out,
                                    struct view **view)
{
    struct view_setup setup = {out,
                               &settings->rows.query,
                               settings->output.format,
                               settings->separator,
                               &settings->files.reading.log,
                               .wide = settings->wide,
                               .files = &settings->files};
    int layouts = !!settings->separator + settings->perf_json;
    if (layouts + (setup.format != OUT_TEXT) > 1)
        return pt_fail(PT_ERROR_USAGE, "choose one of -x, -j and --format");
    if (setup.wide && (layouts || setup.format > OUT_CSV))
        return pt_fail(PT_ERROR_USAGE, "--wide is for text and --format csv");
    if (setup.wide && setup.format == OUT_CSV)
        return view_wide_create(&setup, view);
    if (layouts)
        return view_perf_create(&setup, view);
    if (setup.format == OUT_HTML)
        return view_html_create(&setup, "report", (struct explain_request){0}, view);
    /* "Who?" is answered best with one line for each. */
    setup.wide |= setup.query->order.top > 0;
    return setup.format == OUT_TEXT ? view_text_create(&setup, view)
                                    : view_table_create(&setup, view);
}

static struct pt_error *report(void *context, struct out *out)
{
    struct settings *settings = context;
    struct pt_query *query = &settings->rows.query;
    query->intervals |= settings->follow && !query->per_phase && !query->per_run;
    PT_TRY(cli_rows_check_order(query, !pt_query_over_time(query) && !query->per_run));
    PT_TRY(cli_rows_load(&settings->rows, &settings->files.reading.log));
    PT_TRY(cli_when_settle(query, &settings->files));
    struct view *view;
    PT_TRY(create_view(settings, out, &view));
    return cli_show(&settings->files, query, settings->follow, view, out);
}

int command_report(int argc, char **argv)
{
    struct settings settings = {.files.reading.log = cli_log()};
    const struct pt_option_group groups[] = {
        cli_cut_options(&settings.rows),
        cli_scope_options(&settings.rows),
        cli_metric_options(&settings.rows),
        out_option_group(&settings.output),
        {NULL, options, &settings},
        cli_reading_options(&settings.files.reading),
        {0},
    };
    const struct cli_command command = {
        &help, groups, &settings.files, &settings.output.path, &settings.rows.query.metrics.files,
        report};
    int status = cli_run(&command, &settings, argc, argv);
    cli_rows_deinit(&settings.rows);
    return status;
}
