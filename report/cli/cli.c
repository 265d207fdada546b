#include "report/cli/cli.h"

#include "lib/base/text.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static void say(void *label, const char *message)
{
    struct pt_buf text = {0};
    pt_escape(&text, message, PT_ESCAPE_MESSAGE);
    fprintf(stderr, "perftape: %s%s\n", (const char *)label,
            text.failed ? "out of memory" : pt_buf_text(&text));
    pt_buf_deinit(&text);
}

int cli_fail(struct pt_error *error)
{
    /* A reader that has seen enough, such as head, needs no message. */
    if (pt_error_errno(error) != EPIPE)
        say("", pt_error_message(error));
    pt_error_destroy(error);
    return CLI_UNUSABLE;
}

int cli_result(struct pt_error *error, const struct pt_health *health)
{
    if (error)
        return cli_fail(error);
    return health->damaged ? CLI_INCOMPLETE : CLI_DONE;
}

struct pt_log cli_log(void)
{
    return (struct pt_log){say, "warning: "};
}

static void say_and_keep(void *out, const char *message)
{
    say("warning: ", message);
    out_keep_warning(out, message);
}

struct pt_log cli_log_for(struct out *out)
{
    return (struct pt_log){say_and_keep, out};
}

struct pt_log cli_plain_log(void)
{
    return (struct pt_log){say, ""};
}

static struct pt_error *print_help(const struct cli_help *help,
                                   const struct pt_option_group *groups)
{
    struct out out;
    struct pt_error *error = out_init(&out, NULL);
    pt_buf_printf(&out.buf, "usage: %s\n\n%s\n", help->usage, help->summary);
    pt_options_help(groups, &out.buf);
    pt_buf_printf(&out.buf, "\nExamples:\n%s", help->examples);
    return out_close(&out, error);
}

bool cli_parse(const struct cli_help *help, const struct pt_option_group *groups, int argc,
               char **argv, struct pt_arguments *arguments, int *status)
{
    struct pt_error *error = pt_options_parse(groups, false, argc, argv, arguments);
    if (!error && arguments->help)
        error = print_help(help, groups);
    *status = error ? cli_fail(error) : CLI_DONE;
    return *status == CLI_DONE && !arguments->help;
}

static struct pt_error *set_decimal_mark(void *field, const char *argument)
{
    bool point = !strcmp(argument, ".") || !strcmp(argument, "point");
    if (!point && strcmp(argument, ",") != 0 && strcmp(argument, "comma") != 0)
        return pt_fail(PT_ERROR_USAGE, "'%s' is neither 'point' nor 'comma'", argument);
    *(enum pt_decimal_mark *)field = point ? PT_DECIMAL_POINT : PT_DECIMAL_COMMA;
    return NULL;
}

struct pt_option_group cli_reading_options(struct pt_read_options *reading)
{
    static const struct pt_option options[] = {
        CLI_INPUT_OPTION,
        {"decimal-mark", 0, "MARK", "'point' or 'comma', where perf stat output is ambiguous",
         set_decimal_mark, offsetof(struct pt_read_options, decimal_mark)},
        {0},
    };
    return (struct pt_option_group){"Input", options, reading};
}
