/*
 * The tables of a run's busiest processes and threads. Each is written with the totals of the whole
 * run, and busiest.js fills in those of a zoomed range from the series beside it.
 */
#pragma once

#include "report/html/chart_group.h"

void busiest_write_totals(struct pt_buf *buf, struct page_run *run);
/* The tables and their series, in about `most_bytes`. Tasks that do not fit are added up. */
struct pt_error *busiest_write(const struct chart_group *group, size_t most_bytes);
