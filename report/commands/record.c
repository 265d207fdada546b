/* perftape record: hands over to perftape-record, which lives beside this program. */
#include "report/cli/cli.h"
#include "report/commands/commands.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

enum {
    RECORDER_FAILED = 125
};

int command_record(int argc, char **argv)
{
    (void)argc;
    static const char suffix[] = "/perftape-record";
    char path[PATH_MAX + sizeof suffix] = "";
    char *slash = readlink("/proc/self/exe", path, PATH_MAX - 1) > 0 ? strrchr(path, '/') : NULL;
    if (slash) {
        memcpy(slash, suffix, sizeof suffix);
        argv[0] = path;
        execv(path, argv);
    }
    cli_fail(pt_fail_errno(errno, "cannot run %s", slash ? path : suffix + 1));
    return RECORDER_FAILED;
}
