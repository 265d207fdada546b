/* perftape report: replays files and shows the rows. */
#include "report/cli/destination.h"
#include "report/cli/rows.h"
#include "report/commands/commands.h"
#include "report/render/view.h"

#include <poll.h>
#include <signal.h>

enum {
    FOLLOW_POLL_MS = 100
};

static const struct cli_help help = {
    "perftape report [OPTIONS] [FILE...]",
    "Replays recordings, perf.data files or saved perf stat output (default: perf.ptape).",
    "  perftape report\n"
    "  perftape report -I 1000 --per-socket -e cycles,instructions\n"
    "  perftape report --time 10,20 --format csv -o spike.csv\n"
    "  perftape report --metric 'faults_per_ms=page-faults / task-clock * 1e6'\n"
    "  perftape report --follow live.ptape\n",
};

struct settings {
    struct cli_rows rows;
    struct cli_files files;
    struct out_options output;
    const char *separator;
    bool perf_json, follow;
};

#define SETTING(member) offsetof(struct settings, member)
static const struct pt_option options[] = {
    {"field-separator", 'x', "SEP", "the columns of perf stat -x", pt_set_text, SETTING(separator)},
    {"json-output", 'j', NULL, "the keys of perf stat -j", pt_set_flag, SETTING(perf_json)},
    {"follow", 0, NULL, "show intervals as the file grows, until it ends", pt_set_flag,
     SETTING(follow)},
    {0},
};

static volatile sig_atomic_t interrupted;

static void interrupt(int number)
{
    interrupted = number;
}

static bool wait_for_more(void *context)
{
    (void)context;
    if (!interrupted)
        poll(NULL, 0, FOLLOW_POLL_MS);
    return !interrupted;
}

static void follow(struct settings *settings)
{
    struct pt_query *query = &settings->rows.query;
    query->intervals |= !query->per_phase && !query->per_run;
    settings->files.reading.wait = wait_for_more;
    /* The first signal ends the report properly; a second one ends it at once. */
    const struct sigaction action = {.sa_handler = interrupt, .sa_flags = SA_RESETHAND};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

struct showing {
    struct view *view;
    struct out *out;
    bool follow;
};

static struct pt_error *show_frame(void *context, const struct pt_frame *frame)
{
    struct showing *showing = context;
    PT_TRY(showing->view->frame(showing->view, frame));
    return showing->follow ? out_flush(showing->out) : out_drain(showing->out);
}

static struct pt_error *create_view(const struct settings *settings, struct out *out,
                                    struct view **view)
{
    const struct view_setup setup = {out, &settings->rows.query, settings->output.format,
                                     settings->separator, settings->follow};
    int layouts = !!settings->separator + settings->perf_json;
    if (layouts + (setup.format != OUT_TEXT) > 1)
        return pt_fail(PT_ERROR_USAGE, "choose one of -x, -j and --format");
    if (layouts)
        return view_perf_create(&setup, view);
    if (setup.format == OUT_HTML)
        return view_html_create(&setup, view);
    return setup.format == OUT_TEXT ? view_text_create(&setup, view)
                                    : view_table_create(&setup, view);
}

static struct pt_error *report(struct settings *settings, struct out *out)
{
    if (settings->follow)
        follow(settings);
    PT_TRY(cli_rows_load(&settings->rows));
    struct showing showing = {.out = out, .follow = settings->follow};
    PT_TRY(create_view(settings, out, &showing.view));
    struct view *view = showing.view;
    struct pt_sink *replay = NULL;
    struct pt_error *error =
        pt_replay_create(&settings->rows.query, &settings->files.reading.log,
                         (struct pt_frame_sink){show_frame, &showing}, &replay);
    if (!error)
        error = cli_feed(&settings->files, replay, view->extra);
    if (!error && view->finish)
        error = view->finish(view, &settings->files.health);
    pt_sink_destroy(replay);
    view->destroy(view);
    return error;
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
    struct pt_arguments arguments;
    int status;
    if (cli_parse(&help, groups, argc, argv, &arguments, &status)) {
        settings.files.paths = (const char *const *)arguments.operands;
        settings.files.count = arguments.count;
        struct out out;
        struct pt_error *error =
            cli_out_init(&out, settings.output.path, &settings.files, &settings.rows.metric_files);
        error = out_close(&out, error ? error : report(&settings, &out));
        status = cli_result(error, &settings.files.health);
    }
    cli_rows_deinit(&settings.rows);
    return status;
}
