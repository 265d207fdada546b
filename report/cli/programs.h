/* Where perftape's two programs are. The recorder is the one beside this program. */
#pragma once

#include "lib/base/error.h"

#include <limits.h>

#define CLI_RECORDER_NAME "perftape-record"

struct cli_programs {
    char perftape[PATH_MAX], recorder[PATH_MAX + sizeof CLI_RECORDER_NAME];
};

/* It is an error if the recorder is missing, or may not be run. */
struct pt_error *cli_find_programs(struct cli_programs *programs);
