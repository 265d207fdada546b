/* perftape bench: runs commands in turn, and compares each with the first. */
#include "lib/base/path.h"
#include "report/bench/rounds.h"
#include "report/cli/comparison.h"
#include "report/cli/destination.h"
#include "report/commands/commands.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

enum {
    SIGNALLED = 128 /* plus the signal's number, in an exit status */
};

struct bench {
    struct bench_options options;
    struct bench_cases cases;
    struct diff_plan plan;
    struct diff_request request;
    struct diff_cases comparison;
    diff_results results;
    bool recorder_said_why;
};

static struct pt_error *begin_comparison(struct bench *self, struct pt_log log)
{
    const struct bench_options *options = &self->options;
    PT_EACH (made, &self->cases.list)
        PT_TRY(pt_vec_push(&self->plan.cases, made->name));
    self->plan.planned_rounds = bench_planned_rounds(&options->bounds);
    self->request = (struct diff_request){.queries = {options->rows.query, options->rows.query},
                                          .strict = true,
                                          .limits = options->limits,
                                          .pages = options->output.format == OUT_HTML,
                                          .plan = &self->plan};
    for (int side = 0; side < DIFF_SIDES; side++)
        self->request.files[side].reading.log = log;
    return diff_cases_begin(&self->comparison, &self->request);
}

static struct pt_error *measure(struct bench *self, struct bench_rounds *rounds, struct pt_log log)
{
    struct bench_recorder recorder = {&self->options};
    *rounds = (struct bench_rounds){&self->options,    &self->cases, &recorder,
                                    &self->comparison, &self->plan,  log};
    struct pt_error *error = bench_recorder_start(&recorder);
    if (!error)
        error = bench_rounds_run(rounds);
    int status = bench_recorder_finish(&recorder);
    rounds->recorder = NULL;
    if (!status || (error && !recorder.gone))
        return error;
    pt_error_destroy(error);
    self->recorder_said_why = status < SIGNALLED;
    return pt_fail(PT_ERROR_SYSTEM, "the recorder ended with status %d", status);
}

static struct pt_error *bench(struct bench *self, struct out *out)
{
    struct bench_rounds rounds;
    PT_TRY(begin_comparison(self, cli_log_for(out)));
    PT_TRY(measure(self, &rounds, cli_log_for(out)));
    const struct pt_log log = cli_plain_log();
    if (rounds.stopped)
        pt_warn(&log, "stopped after %" PRIu64 " whole round%s", rounds.count,
                rounds.count == 1 ? "" : "s");
    PT_TRY(diff_cases_finish(&self->comparison, &self->results));
    return cli_show_comparison(&self->results, &self->options.output, out);
}

/* The file need not exist yet. */
static bool is_same_file(const char *first, const char *second)
{
    struct stat a, b;
    if (!stat(first, &a) && !stat(second, &b))
        return S_ISREG(a.st_mode) && pt_same_file(&a, &b);
    return !strcmp(basename(first), basename(second)) && !stat(pt_path_folder(first).text, &a) &&
           !stat(pt_path_folder(second).text, &b) && pt_same_file(&a, &b);
}

/* Neither output may replace the other, or the commands' input. */
static struct pt_error *open_output(struct bench_options *options, struct out *out)
{
    const char *path = options->output.path, *save = options->save;
    if (save && is_same_file(save, path && strcmp(path, "-") != 0 ? path : "/dev/stdout"))
        return pt_fail(PT_ERROR_USAGE, "the result and the runs cannot both go to %s", save);
    if (save && is_same_file(save, options->input))
        return pt_fail(PT_ERROR_USAGE, "--save would replace %s, which is the --input", save);
    return cli_out_init(out, path, &(struct inputs){&options->input, 1}, &options->metric_files);
}

static int run(struct bench *self)
{
    /* The recorder's pipe takes the place of standard input, so the output must not be there. */
    if (fcntl(STDIN_FILENO, F_GETFD) < 0)
        open("/dev/null", O_RDONLY);
    struct out out = {.file.fd = -1};
    struct pt_error *error = bench_cases_make(&self->cases, &self->options);
    if (!error)
        error = open_output(&self->options, &out);
    error = out_close(&out, error ? error : bench(self, &out));
    if (!error)
        return cli_comparison_status(&self->request, &self->results);
    if (self->recorder_said_why) {
        pt_error_destroy(error);
        return CLI_UNUSABLE;
    }
    int status = cli_fail(error);
    return self->plan.failure.status ? CLI_INCOMPLETE : status;
}

int command_bench(int argc, char **argv)
{
    struct bench self = {0};
    int status;
    if (bench_options_parse(&self.options, argc, argv, &status))
        status = run(&self);
    diff_results_deinit(&self.results);
    diff_cases_deinit(&self.comparison);
    diff_plan_deinit(&self.plan);
    bench_cases_deinit(&self.cases);
    bench_options_deinit(&self.options);
    return status;
}
