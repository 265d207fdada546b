/* Reading files into any sink. */
#pragma once

#include "report/cli/rows.h"

/* Puts every record, and sets the files' health. `reading` is theirs, with the caller's hints. */
struct pt_error *cli_pump(struct cli_files *files, const struct pt_read_options *reading,
                          struct pt_sink *sink);
