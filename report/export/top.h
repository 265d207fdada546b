/*
 * --top for an export. A series that came and went with its rank would have holes, and a counter
 * would miss what fell into them. So the input is read once beforehand, to rank the scopes of each
 * run by their totals, and the same ones are then kept in every interval.
 */
#pragma once

#include "lib/replay/query.h"
#include "report/base/inputs.h"

/* Zeroed, it is empty. */
struct export_top {
    struct pt_keys names, scopes;
    bool has_others;
};

/* Changes the query so that it keeps those scopes. It then borrows `top`. */
struct pt_error *export_top_choose(struct export_top *top, struct inputs *files,
                                   struct pt_query *query);
void export_top_deinit(struct export_top *top);
