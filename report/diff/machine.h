/*
 * Says when the machine, and not the program, may be what differed: one side was starved, throttled
 * or the like, by the rules that explain uses, and the other was far from it.
 */
#pragma once

#include "report/diff/result.h"
#include "report/summary/conditions.h"

/* Adds a remark for each such condition. Call it once the rows have been judged. */
struct pt_error *diff_machine_report(const struct condition *const sides[DIFF_SIDES],
                                     struct diff_result *result);
