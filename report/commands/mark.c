/* perftape mark: asks the recorder for a snapshot and a new phase, and waits until it has them. */
#include "lib/base/mark.h"
#include "report/cli/cli.h"
#include "report/commands/commands.h"

static const struct cli_help help = {
    "perftape mark [OPTIONS] NAME",
    "Starts a phase in the recording of the command that runs it: see report --per-phase.",
    "  perftape record -- sh -c 'perftape mark build; make; perftape mark test; make test'\n"
    "  perftape mark --control fifo:ctl,ack steady\n",
};

struct settings {
    const char *control;
    bool optional;
};

static const struct pt_option options[] = {
    {"control", 0, "fifo:CTL,ACK", "mark from outside, through the recorder's --control",
     pt_set_text, offsetof(struct settings, control)},
    {"if-recording", 0, NULL, "outside a recorded command, do nothing and succeed", pt_set_flag,
     offsetof(struct settings, optional)},
    {0},
};

static struct pt_error *mark(const struct settings *settings, const struct pt_arguments *arguments)
{
    if (arguments->count != 1)
        return pt_fail(PT_ERROR_USAGE, "mark takes one name (see --help)");
    const char *name = arguments->operands[0];
    PT_TRY(pt_mark_check_name(name));
    if (!settings->control)
        return pt_mark_from_inside(name, settings->optional);
    struct pt_control_fds fds;
    struct pt_error *error = pt_control_open(settings->control, false, &fds);
    if (!error)
        error = pt_mark_through_pipe(&fds, name);
    pt_control_close(&fds);
    return error;
}

int command_mark(int argc, char **argv)
{
    struct settings settings = {0};
    const struct pt_option_group groups[] = {{"Options", options, &settings}, {0}};
    struct pt_arguments arguments;
    int status;
    if (!cli_parse(&help, groups, argc, argv, &arguments, &status))
        return status;
    struct pt_error *error = mark(&settings, &arguments);
    return error ? cli_fail(error) : CLI_DONE;
}
