/*
 * Opens a command's output. Writing over an input would destroy it, so an output that is the same
 * file as an input, under any name, is refused first.
 */
#pragma once

#include "report/base/inputs.h"
#include "report/cli/cli.h"
#include "report/render/out.h"

/*
 * As out_init, but a usage error if the output is the same file, under any name, as an input: one
 * of `files` (NULL for none), one of `others`, which are files or folders of metric files (NULL
 * for none), or a metric file that the environment names.
 */
struct pt_error *cli_out_init(struct out *out, const char *path, const struct inputs *files,
                              const pt_strings *others);

/* A command that reads the files that its operands name, and writes one output. */
struct cli_command {
    const struct cli_help *help;
    const struct pt_option_group *groups;
    struct inputs *files;     /* it gets the operands, and the log for the output */
    const char *const *path;  /* of the output, once the options are parsed */
    const pt_strings *others; /* as for cli_out_init */
    struct pt_error *(*run)(void *settings, struct out *out);
};

/* Parses the arguments, runs the command with its output open, and returns the exit status. */
int cli_run(const struct cli_command *command, void *settings, int argc, char **argv);
