/* perftape list metrics: `argv[0]` is "metrics". */
#pragma once

int command_list_metrics(int argc, char **argv);
