/*
 * What every command shares: exit statuses, messages on standard error, and help. The layers below
 * return errors and warnings, and only this one prints them.
 */
#pragma once

#include "lib/base/options.h"
#include "lib/model/stream.h"
#include "report/render/out.h"

enum cli_status {
    CLI_DONE,
    CLI_NO,         /* a gate tripped, or a file failed verification */
    CLI_UNUSABLE,   /* wrong usage, or input that cannot be read at all */
    CLI_INCOMPLETE, /* damage was skipped, or a gate could not be judged */
};

struct cli_help {
    const char *usage, *summary;
    const char *examples; /* whole lines, indented by two */
};

/* Returns false if the command is over, after help or an error, with its `status`. */
bool cli_parse(const struct cli_help *help, const struct pt_option_group *groups, int argc,
               char **argv, struct pt_arguments *arguments, int *status);
/* Prints and destroys the error. Returns CLI_UNUSABLE. */
int cli_fail(struct pt_error *error);
/* The status of a command that read input of this health, and met `error` or NULL. */
int cli_result(struct pt_error *error, const struct pt_health *health);
/* Warnings go to standard error. */
struct pt_log cli_log(void);
/* The same, and the output keeps them, so that a page shows them too. */
struct pt_log cli_log_for(struct out *out);
/* As cli_log, for messages that are no warnings. */
struct pt_log cli_plain_log(void);
#define CLI_INPUT_OPTION                                                                           \
    {                                                                                              \
        "input", 'i', "FILE", "a file or folder to read, as without -i", NULL, 0                   \
    }
/* The options of every command that reads a file. */
struct pt_option_group cli_reading_options(struct pt_read_options *reading);
