/*
 * Shows what perftape check found. CSV and JSON have its rows as they are. Text and Markdown are
 * for people: the machine, the rows, each piece of advice once, and a conclusion.
 */
#pragma once

#include "report/check/result.h"
#include "report/render/out.h"

struct pt_error *check_render(const struct check_result *result, struct out *out,
                              enum out_format format);
