/* How diff and bench end: the results in the chosen format, the warnings, and the exit status. */
#pragma once

#include "report/cli/cli.h"
#include "report/diff/comparison.h"
#include "report/render/out.h"

struct pt_error *cli_show_comparison(const diff_results *results, const struct out_options *options,
                                     struct out *out);
/* Repeats a gate on standard error, if the output may not show it to the user. */
void cli_tell_gate(const struct out_options *options, const struct diff_gate *gate);
int cli_comparison_status(const struct diff_request *request, const diff_results *results);
