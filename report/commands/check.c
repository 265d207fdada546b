/* perftape check: whether this machine's counters can be trusted. */
#include "report/check/check.h"
#include "report/cli/destination.h"
#include "report/cli/programs.h"
#include "report/commands/commands.h"
#include "report/render/check.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

static const struct cli_help help = {
    "perftape check [OPTIONS]",
    "Records workloads whose counts are known, and compares. Also shows what you may count, and\n"
    "what makes a benchmark noisy here. It changes no setting. Exits with 1 if a count is wrong.",
    "  perftape check\n"
    "  perftape check --format markdown -o check.md\n",
};

static struct pt_error *set_format(void *field, const char *argument)
{
    static const char *const names[] = {
        [OUT_TEXT] = "text", [OUT_CSV] = "csv", [OUT_JSON] = "json", [OUT_MARKDOWN] = "markdown"};
    for (size_t i = 0; i < PT_COUNT(names); i++) {
        if (!strcasecmp(argument, names[i])) {
            *(enum out_format *)field = (enum out_format)i;
            return NULL;
        }
    }
    return pt_fail(PT_ERROR_USAGE, "'%s' is not text, csv, json or markdown", argument);
}

static const struct pt_option options[] = {
    {"format", 0, "FORMAT", "text (the default), csv, json or markdown", set_format,
     offsetof(struct out_options, format)},
    {"output", 'o', "FILE", "write here instead of to standard output", pt_set_text,
     offsetof(struct out_options, path)},
    {0},
};

static struct pt_error *check(struct out *out, enum out_format format, struct check_result *result)
{
    struct cli_programs found;
    PT_TRY(cli_find_programs(&found));
    /* If it were inherited as ignored, the recorder's exit status would be lost. */
    signal(SIGCHLD, SIG_DFL);
    PT_TRY(check_machine(&(struct trial_programs){found.perftape, found.recorder}, result));
    return check_render(result, out, format);
}

int command_check(int argc, char **argv)
{
    /* A workload must not run exit handlers, which would add to its counts. */
    if (argc == 4 && !strcmp(argv[1], WORKLOAD_OPTION))
        _exit(workload_run(argv[2], argv[3]) ? CLI_DONE : CLI_UNUSABLE);
    struct out_options output = {0};
    const struct pt_option_group groups[] = {{"Output", options, &output}, {0}};
    struct pt_arguments arguments;
    int status;
    if (!cli_parse(&help, groups, argc, argv, &arguments, &status))
        return status;
    if (arguments.count)
        return cli_fail(pt_fail(PT_ERROR_USAGE,
                                "check tests this machine, and takes no file or command; to check "
                                "a recording, use perftape verify"));
    struct check_result result = {0};
    struct out out;
    struct pt_error *error = cli_out_init(&out, output.path, NULL, NULL);
    error = out_close(&out, error ? error : check(&out, output.format, &result));
    bool wrong = check_count(&result, 0, CHECK_WRONG);
    check_result_deinit(&result);
    return error ? cli_fail(error) : wrong ? CLI_NO : CLI_DONE;
}
