/* perftape verify: reads and decodes everything, and says what state each file is in. */
#include "format/file_list.h"
#include "format/open.h"
#include "report/base/inputs.h"
#include "report/cli/cli.h"
#include "report/commands/commands.h"
#include "report/render/out.h"

static const struct cli_help help = {
    "perftape verify [OPTIONS] [FILE...]",
    "Checks every byte. Exits with 1 if a file is damaged or unfinished.",
    "  perftape verify perf.ptape\n"
    "  perftape verify -q archive/*.ptape && echo all intact\n",
};

struct settings {
    bool quiet;
};

static const struct pt_option options[] = {
    {"quiet", 'q', NULL, "list only the files with a problem", pt_set_flag,
     offsetof(struct settings, quiet)},
    {0},
};

static int verify(const char *path, const struct pt_read_options *reading, bool quiet,
                  struct out *out)
{
    struct inputs file = {&path, 1, *reading};
    struct pt_error *error = inputs_read(&file, NULL, NULL);
    if (error)
        return cli_fail(error);
    const struct pt_health health = file.health;
    static const char *const verdicts[] = {"ok", "unfinished", "damaged", "damaged and unfinished"};
    int verdict = health.unfinished + 2 * (health.damaged > 0);
    if (verdict || !quiet) {
        pt_escape(&out->buf, path, PT_ESCAPE_TERMINAL);
        pt_buf_printf(&out->buf, ": %s (%s, %llu snapshot%s, %llu bytes)\n", verdicts[verdict],
                      health.format, (unsigned long long)health.snapshots,
                      health.snapshots == 1 ? "" : "s", (unsigned long long)health.bytes_read);
    }
    error = out_flush(out);
    return error ? cli_fail(error) : verdict ? CLI_NO : CLI_DONE;
}

/* The files of a folder are verified one by one. */
static int verify_each(const char *path, const struct pt_read_options *reading, bool quiet,
                       struct out *out)
{
    struct pt_file_list list;
    struct pt_error *error = pt_file_list_init(&list, &path, 1);
    int status = error ? cli_fail(error) : CLI_DONE;
    PT_EACH (file, &list.paths) {
        int result = verify(*file, reading, quiet, out);
        status = PT_MAX(status, result);
    }
    pt_file_list_deinit(&list);
    return status;
}

int command_verify(int argc, char **argv)
{
    struct settings settings = {0};
    struct pt_read_options reading = {.log = cli_log()};
    const struct pt_option_group groups[] = {
        {"Options", options, &settings}, cli_reading_options(&reading), {0}};
    struct pt_arguments arguments;
    int status;
    if (!cli_parse(&help, groups, argc, argv, &arguments, &status))
        return status;
    struct out out;
    struct pt_error *error = out_init(&out, NULL);
    for (size_t i = 0; !error && i < PT_MAX(arguments.count, 1); i++) {
        const char *path = arguments.count ? arguments.operands[i] : PT_DEFAULT_FILE;
        int result = verify_each(path, &reading, settings.quiet, &out);
        status = PT_MAX(status, result);
    }
    error = out_close(&out, error);
    return error ? cli_fail(error) : status;
}
