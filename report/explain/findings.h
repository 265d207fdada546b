/*
 * Puts the changes of one moment together as one finding, and ranks the findings. The most
 * important change that is left leads each one, and takes in those that begin or end with it.
 */
#pragma once

#include "report/explain/result.h"

/* Appends findings that are made of all the rows, and ranks them. It reorders the rows. */
struct pt_error *findings_join(explain_rows *rows, struct explain_result *result);
/* Drops the rows that repeat, unless each time is another task's. Sets each finding's `who`. */
void findings_drop_regular(struct explain_result *result);
/* Joins findings that touch and that one task accounts for, and ranks them again. */
struct pt_error *findings_join_by_who(struct explain_result *result);
/* Leaves out those that do not matter, and all after the first `most`. */
void findings_keep(struct explain_result *result, size_t most);
