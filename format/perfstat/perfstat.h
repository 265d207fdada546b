/*
 * Reads the saved output of perf stat (text, -x or -j, in any locale) or simpleperf stat, and gives
 * the same records as a recording does. The values have been scaled by perf already, and their
 * events are flagged so.
 *
 * The work is in stages: lines.h parses each line, batch.h gathers lines into intervals and runs,
 * run.h makes a schema and snapshots of them, and loss.h marks what damage has taken. Whether a
 * line that does not parse is damage or somebody's text is decided in skip.c, and cause.h says why.
 */
#pragma once

#include "lib/base/input.h"
#include "lib/model/stream.h"

/* `input` and `options` are borrowed. An input without counters fails at the first record. */
struct pt_error *pt_perfstat_reader_create(struct pt_input *input,
                                           const struct pt_read_options *options,
                                           struct pt_source **source);
