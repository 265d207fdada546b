#include "report/commands/list_metrics.h"

#include "report/cli/cli.h"

int command_list_metrics(int argc, char **argv)
{
    (void)argc, (void)argv;
    return cli_fail(pt_fail(PT_ERROR_UNSUPPORTED, "there are no metrics"));
}
