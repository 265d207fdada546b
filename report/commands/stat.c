/* perftape stat: runs the recorder, and replays what it records into perf stat's layouts. */
#include "report/cli/live.h"
#include "report/commands/commands.h"
#include "report/stat/options.h"
#include "report/stat/recorder.h"

#include <string.h>

enum {
    STAT_FAILED = 125 /* as the recorder's own failures */
};

static struct pt_error *print_help(void)
{
    struct out out;
    struct pt_error *error = out_init(&out, NULL);
    pt_buf_puts(&out.buf, "usage: perftape stat [OPTIONS] [--] [COMMAND...]\n\n"
                          "Counts events, and prints them to standard error as perf stat does.\n"
                          "Exits with the command's status, or with 125 if it fails itself.\n");
    stat_options_help(&out.buf);
    pt_buf_puts(&out.buf, "\nExamples:\n"
                          "  perftape stat make -j8\n"
                          "  perftape stat -r 10 -e task-clock,page-faults ./benchmark\n"
                          "  perftape stat -a -A -I 1s -x, -o counts.csv\n"
                          "  perftape stat --save build.ptape make -j8\n");
    return out_close(&out, error);
}

/* The reader's warnings name a pipe that the user never sees. `show` says what they mean. */
static void warn(void *context, const char *message)
{
    static const char pipe[] = "standard input";
    (void)context;
    const struct pt_log log = cli_log();
    if (strncmp(message, pipe, strlen(pipe)) != 0)
        pt_warn(&log, "%s", message);
}

static struct pt_error *drop_frame(struct view *view, const struct pt_frame *frame)
{
    (void)view;
    (void)frame;
    return NULL;
}

static struct pt_error *create_view(const struct stat_options *options,
                                    const struct view_setup *setup, struct view **view)
{
    if (options->quiet)
        return view_create(&(struct view){drop_frame}, sizeof **view, view);
    return view_perf_create_styled(setup, &options->style, view);
}

/* A mistake in a formula should show before the command has run. */
static struct pt_error *check_formulas(const struct pt_query *query)
{
    if (!query->metrics.formulas.len)
        return NULL;
    const struct pt_metric_request request = {.formulas = query->metrics.formulas};
    struct pt_metrics *metrics;
    const struct pt_metric *list;
    PT_TRY(pt_metrics_create(&request, &(struct pt_log){0}, &metrics));
    struct pt_error *error =
        pt_metrics_bind(metrics, &(struct pt_schema){0}, NULL, 0, &list, &(size_t){0});
    pt_metrics_destroy(metrics);
    return error;
}

static struct pt_error *show(const struct stat_options *options, struct inputs *pipe,
                             struct out *out)
{
    /* Names are known only once the command runs, and a typing error must not cost its counts. */
    struct pt_query query = options->rows.query;
    query.order.unknown_sort = pipe->reading.log;
    const struct view_setup setup = {out, &query, .log = &pipe->reading.log};
    struct view *view;
    PT_TRY(create_view(options, &setup, &view));
    PT_TRY(cli_show(pipe, setup.query, false, view, out));
    if (pipe->health.snapshots && (pipe->health.unfinished || pipe->health.damaged))
        pt_warn(setup.log, "the recorder stopped early, so these counts are not of the whole run");
    return NULL;
}

static struct pt_error *count(const struct stat_options *options, struct out *out, int *status)
{
    pid_t recorder;
    PT_TRY(stat_recorder_start_quickly(&options->words, &recorder));
    struct inputs pipe = {(const char *const[]){"-"}, 1, .reading.log = {warn}};
    struct pt_error *error = show(options, &pipe, out);
    *status = stat_recorder_wait(recorder);
    /* A recorder that could not start has said why. */
    if (*status && !pipe.health.snapshots && error && pt_error_kind(error) == PT_ERROR_DATA) {
        pt_error_destroy(error);
        return NULL;
    }
    return error;
}

static struct pt_error *run(const struct stat_options *options, int *status)
{
    PT_TRY(check_formulas(&options->rows.query));
    PT_TRY(cli_rows_check_order(&options->rows.query, true));
    struct out out;
    struct pt_error *error = stat_output_init(&out, &options->destination);
    return out_close(&out, error ? error : count(options, &out, status));
}

int command_stat(int argc, char **argv)
{
    struct stat_options options = {0};
    int status = 0;
    struct pt_error *error = stat_options_parse(&options, argc, argv);
    if (!error)
        error = options.help ? print_help() : run(&options, &status);
    stat_options_deinit(&options);
    if (error)
        cli_fail(error);
    return error ? STAT_FAILED : status;
}
