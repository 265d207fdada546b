/* Reading perf.data: the counts of `perf stat record`, and the samples of `perf mem` or `perf c2c`.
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
