/* Loads the metric files that the options name. */
#include "report/cli/rows.h"

struct pt_error *cli_rows_load(struct cli_rows *rows)
{
    return rows->metric_files.len ? pt_fail(PT_ERROR_UNSUPPORTED, "cannot read metric files")
                                  : NULL;
}

void cli_rows_unload(struct cli_rows *rows)
{
    (void)rows;
}
