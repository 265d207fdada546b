#include "report/cli/programs.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct pt_error *cli_find_programs(struct cli_programs *programs)
{
    *programs = (struct cli_programs){0};
    char *self = programs->perftape;
    const char *slash =
        readlink("/proc/self/exe", self, PATH_MAX - 1) > 0 ? strrchr(self, '/') : NULL;
    if (!slash)
        return pt_fail_errno(errno, "cannot run " CLI_RECORDER_NAME);
    snprintf(programs->recorder, sizeof programs->recorder, "%.*s/" CLI_RECORDER_NAME,
             (int)(slash - self), self);
    if (access(programs->recorder, X_OK))
        return pt_fail_errno(errno, "cannot run %s", programs->recorder);
    return NULL;
}
