/* Makes findings of the conditions (report/summary/conditions.h) that held throughout an input. */
#pragma once

#include "report/explain/result.h"
#include "report/summary/conditions.h"

struct pt_error *throughout_find(const struct conditions *conditions, struct explain_result *result,
                                 explain_rows *rows);
