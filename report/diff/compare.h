/*
 * Reads the inputs of a request, and compares them. One file is a benchmark, whose cases are
 * compared with its first. Two files are compared with each other, case by case if they have cases.
 */
#pragma once

#include "report/diff/comparison.h"

/* `results` start zeroed, and borrow from the request. Deinit them even after a failure. */
struct pt_error *diff_compare(struct diff_request *request, diff_results *results);
