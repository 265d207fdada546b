/* Opens the metric files that the options, or the environment, name. */
#include "format/vendor/vendor.h"
#include "report/cli/rows.h"

struct pt_error *cli_rows_load(struct cli_rows *rows)
{
    struct pt_metric_request *request = &rows->query.metrics;
    /* The environment's files take time to read, and only serve names. */
    if (request->library || !(rows->metric_files.len + request->names.len + request->formulas.len))
        return NULL;
    const struct pt_log log = cli_log();
    return pt_metric_files_create(&rows->metric_files, &log, &request->library);
}

void cli_rows_unload(struct cli_rows *rows)
{
    pt_metric_files_destroy(rows->query.metrics.library);
    rows->query.metrics.library = NULL;
}
