/*
 * Reads perf.data files: the counts of perf stat record, and the samples with data addresses of
 * perf mem, perf c2c and perf record -d. They come out as the same records as a recording's. An
 * ordinary profile, without addresses, is refused with a pointer to perf report.
 */
#pragma once

#include "lib/base/input.h"
#include "lib/model/stream.h"

/* Also finds the kinds of perf.data that the reader then refuses by name. */
struct pt_error *pt_perfdata_sniff(struct pt_input *input, bool *found);
/* `input` and `options` are borrowed. */
struct pt_error *pt_perfdata_reader_create(struct pt_input *input,
                                           const struct pt_read_options *options,
                                           struct pt_source **source);
