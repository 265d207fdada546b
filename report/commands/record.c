/* perftape record: hands over to perftape-record, which lives beside this program. */
#include "report/cli/cli.h"
#include "report/cli/programs.h"
#include "report/commands/commands.h"

#include <errno.h>
#include <unistd.h>

enum {
    RECORDER_FAILED = 125
};

int command_record(int argc, char **argv)
{
    (void)argc;
    struct cli_programs programs;
    struct pt_error *error = cli_find_programs(&programs);
    if (!error) {
        argv[0] = programs.recorder;
        execv(programs.recorder, argv);
        error = pt_fail_errno(errno, "cannot run %s", programs.recorder);
    }
    cli_fail(error);
    return RECORDER_FAILED;
}
