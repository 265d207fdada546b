/*
 * Runs the change detector over every stored series, and says how much each change matters. Slots
 * without a value are left out, so a gap is never a dip.
 */
#pragma once

#include "report/explain/timelines.h"

/* The accepted chance that noise alone gives a finding, in all series together. */
#define EXPLAIN_RISK 0.02

/* Appends a row for each change. `all_metrics`: also those that only repeat an event's rate. */
struct pt_error *changes_find(const struct timelines *timelines, bool all_metrics,
                              explain_rows *rows);
/* Sets `importance` and `matters` from the row's values and its length. */
void changes_weigh(struct explain_row *row);
