/*
 * --sort and --top for a comparison. Scopes are ranked by the size of their change, and only after
 * every row has had its verdict and every gate its outcome, so hiding a scope changes neither. The
 * rows of "(others)" need sums within each run, which takes a second reading of the inputs.
 */
#pragma once

#include "report/diff/compare.h"

/* Puts the rows of finished results in that order, and replaces the hidden ones. */
struct pt_error *diff_rank(const struct diff_request *request, diff_results *results);
